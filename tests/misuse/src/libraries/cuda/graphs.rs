//! Programs that misuse graphs.

use std::time::Duration;

use cudabind_core::Result;

use super::scenes::walk;
use super::{api, enter, fixtures};
use crate::libraries::{programs, show};
use crate::{Checked, ensure, race};

programs! {
    clones_dropped_on_two_threads: "graph_clone";
    clone_and_original_dropped_on_two_threads: "graph_clone";
    parent_and_source_of_child_dropped_on_two_threads: "graph_add_child_graph_node";
    graph_and_executable_dropped_on_two_threads: "graph_exec_destroy";
    graph_edited_while_its_clones_are_dropped: "graph_add_empty_node";
    node_refused_while_clones_are_dropped: "graph_add_empty_node";
    graph_as_its_own_child: "graph_add_child_graph_node";
    empty_graph_as_its_own_child: "graph_add_child_graph_node";
    ancestor_as_a_child: "graph_add_child_graph_node";
    descendant_as_a_child: "graph_add_child_graph_node";
    node_after_a_node_of_another_graph: "graph_add_empty_node";
    edges_with_nodes_of_another_graph: "graph_add_dependencies";
    duplicate_edges: "graph_add_dependencies";
    edge_from_a_node_to_itself: "graph_add_dependencies";
    cycle: "graph_add_dependencies";
}

/// Eight empty nodes in a row.
pub fn chain() -> Result<api::OwnedGraph> {
    let (graph, mut last) = (api::graph_create(0)?, None);
    for _ in 0..8 {
        last = Some(api::graph_add_empty_node(&graph, last.as_slice())?);
    }
    Ok(graph)
}

pub fn ten<T>(make: impl Fn() -> Result<T>) -> Result<Vec<T>> {
    (0..10).map(|_| make()).collect()
}

/// Repeatedly drops on two threads what `make` derives from a new graph.
pub fn drop_at_once<A, B: Send>(
    time: Duration,
    make: impl Fn(api::OwnedGraph) -> Result<(A, B)>,
) -> Checked {
    race::repeat(time, || {
        let (here, there) = make(chain()?)?;
        race::pair(
            enter,
            |gate| {
                gate.start();
                drop(here)
            },
            |gate| {
                gate.start();
                drop(there)
            },
        );
        Ok(())
    })
}

fn clones_dropped_on_two_threads(time: Duration) -> Checked {
    drop_at_once(time, |graph| {
        let clones = || ten(|| api::graph_clone(&graph));
        let (here, there) = (clones()?, clones()?);
        Ok(((here, graph), there))
    })
}

fn clone_and_original_dropped_on_two_threads(time: Duration) -> Checked {
    drop_at_once(time, |graph| Ok((ten(|| api::graph_clone(&graph))?, graph)))
}

fn parent_of(child: &api::OwnedGraph) -> Result<api::OwnedGraph> {
    let parent = api::graph_create(0)?;
    api::graph_add_child_graph_node(&parent, &[], child)?;
    Ok(parent)
}

fn parent_and_source_of_child_dropped_on_two_threads(time: Duration) -> Checked {
    drop_at_once(time, |graph| Ok((ten(|| parent_of(&graph))?, graph)))
}

fn graph_and_executable_dropped_on_two_threads(time: Duration) -> Checked {
    drop_at_once(time, |graph| Ok((ten(|| fixtures::executable(graph.as_handle()))?, graph)))
}

fn graph_edited_while_its_clones_are_dropped(time: Duration) -> Checked {
    race::repeat(time, || {
        let graph = chain()?;
        let (clones, nodes) = (ten(|| api::graph_clone(&graph))?, api::graph_get_nodes(&graph)?);
        let edit = |gate: &race::Gate| {
            gate.start();
            ten(|| {
                api::graph_add_empty_node(&graph, &nodes)?;
                api::graph_remove_dependencies(&graph, &nodes[..7], &nodes[1..], None)?;
                api::graph_add_dependencies(&graph, &nodes[..7], &nodes[1..], None)
            })
        };
        race::pair(enter, edit, |gate| {
            gate.start();
            drop(clones)
        })
        .0?;
        Ok(())
    })
}

/// An addition that fails takes other paths through the library than one that succeeds.
fn node_refused_while_clones_are_dropped(time: Duration) -> Checked {
    race::repeat(time, || {
        let graph = chain()?;
        let (clones, node) = (ten(|| api::graph_clone(&graph))?, api::graph_get_nodes(&graph)?[0]);
        let add = |gate: &race::Gate| {
            gate.start();
            (0..10).all(|_| api::graph_add_empty_node(&graph, &[node, node]).is_err())
        };
        let (is_refused, ()) = race::pair(enter, add, |gate| {
            gate.start();
            drop(clones)
        });
        ensure(is_refused, "a duplicate dependency was accepted")
    })
}

fn embed(graph: api::Graph<'_>, child: api::Graph<'_>) -> Checked {
    let _ = show("adding the child", api::graph_add_child_graph_node(graph, &[], child));
    walk(graph);
    walk(child);
    Ok(())
}

fn embedded_in(graph: api::Graph<'_>) -> Result<api::Graph<'_>> {
    api::graph_child_graph_node_get_graph(api::graph_get_nodes(graph)?[0])
}

fn graph_as_its_own_child(_: Duration) -> Checked {
    let graph = chain()?;
    embed(graph.as_handle(), graph.as_handle())
}

fn empty_graph_as_its_own_child(_: Duration) -> Checked {
    let graph = api::graph_create(0)?;
    embed(graph.as_handle(), graph.as_handle())
}

fn ancestor_as_a_child(_: Duration) -> Checked {
    let top = parent_of(&parent_of(&chain()?)?)?;
    embed(embedded_in(embedded_in(top.as_handle())?)?, top.as_handle())
}

fn descendant_as_a_child(_: Duration) -> Checked {
    let top = parent_of(&parent_of(&chain()?)?)?;
    embed(top.as_handle(), embedded_in(embedded_in(top.as_handle())?)?)
}

/// An edge between two graphs would dangle once either is dropped, so each such call must fail.
fn refused<T>(what: &str, result: Result<T>) -> Checked {
    ensure(show(what, result).is_err(), format!("{what} was accepted"))
}

fn node_after_a_node_of_another_graph(_: Duration) -> Checked {
    let (graph, empty) = (chain()?, api::graph_create(0)?);
    for (name, other) in [("a stranger", chain()?), ("a clone", api::graph_clone(&graph)?)] {
        let foreign = &api::graph_get_nodes(&other)?[..1];
        refused(
            &format!("an empty node after one of {name}"),
            api::graph_add_empty_node(&graph, foreign),
        )?;
        refused(
            &format!("a child node after one of {name}"),
            api::graph_add_child_graph_node(&graph, foreign, &empty),
        )?;
    }
    walk(graph.as_handle());
    Ok(())
}

fn edges_with_nodes_of_another_graph(_: Duration) -> Checked {
    let (graph, other) = (chain()?, chain()?);
    let (own, foreign) = (api::graph_get_nodes(&graph)?, api::graph_get_nodes(&other)?);
    refused(
        "an edge to another graph",
        api::graph_add_dependencies(&graph, &own[..1], &foreign[2..3], None),
    )?;
    refused(
        "an edge from another graph",
        api::graph_add_dependencies(&graph, &foreign[..1], &own[2..3], None),
    )?;
    let _ = show(
        "an edge within another graph",
        api::graph_add_dependencies(&graph, &foreign[..1], &foreign[2..3], None),
    );
    let _ = show(
        "removing another graph's edge",
        api::graph_remove_dependencies(&graph, &foreign[..1], &foreign[1..2], None),
    );
    walk(other.as_handle());
    drop(other);
    walk(graph.as_handle());
    Ok(())
}

fn duplicate_edges(_: Duration) -> Checked {
    let graph = chain()?;
    let nodes = api::graph_get_nodes(&graph)?;
    let twice = |at: usize| [nodes[at]; 2];
    let _ = show("a node after one node twice", api::graph_add_empty_node(&graph, &twice(0)));
    let _ = show(
        "an edge that exists",
        api::graph_add_dependencies(&graph, &nodes[..1], &nodes[1..2], None),
    );
    let _ =
        show("a new edge twice", api::graph_add_dependencies(&graph, &twice(0), &twice(3), None));
    walk(graph.as_handle());
    let _ = show(
        "removing an edge twice",
        api::graph_remove_dependencies(&graph, &twice(4), &twice(5), None),
    );
    let _ = show(
        "removing no edge",
        api::graph_remove_dependencies(&graph, &nodes[..1], &nodes[7..], None),
    );
    walk(graph.as_handle());
    Ok(())
}

/// Adds an edge from the node at `from` back to the first, and does all that reads a whole graph.
fn close_loop(from: usize) -> Checked {
    let graph = chain()?;
    let nodes = api::graph_get_nodes(&graph)?;
    let _ =
        show("the edge", api::graph_add_dependencies(&graph, &[nodes[from]], &nodes[..1], None));
    let _ = show("its roots", api::graph_get_root_nodes(&graph));
    let _ = show("printing", api::graph_debug_dot_print(&graph, c"/dev/null", 1));
    let _ = show("cloning", api::graph_clone(&graph));
    let _ = show("embedding", parent_of(&graph));
    let _ = show("instantiating", fixtures::executable(graph.as_handle()));
    Ok(())
}

fn edge_from_a_node_to_itself(_: Duration) -> Checked {
    close_loop(0)
}

fn cycle(_: Duration) -> Checked {
    close_loop(7)
}
