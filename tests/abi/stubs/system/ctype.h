/* Included by the headers, which use nothing from it. */
