//! Random C types, each with the paths to the scalars in it.

use fastrand::Rng;

/// A scalar's name in C and in Rust.
#[derive(Clone, Copy)]
pub struct Scalar(pub &'static str, pub &'static str);

/// Those that any function can return come first.
const SCALARS: &[Scalar] = &[
    Scalar("float", "f32"),
    Scalar("double", "f64"),
    Scalar("int", "i32"),
    Scalar("unsigned long long", "u64"),
    Scalar("_Bool", "bool"),
    Scalar("void *", "*mut std::ffi::c_void"),
    Scalar("char", "std::ffi::c_char"),
    Scalar("unsigned char", "u8"),
    Scalar("short", "i16"),
    Scalar("long", "std::ffi::c_long"),
    Scalar("size_t", "usize"),
    Scalar("__int128", "i128"),
    Scalar("enum Small", "Small"),
];
const RETURNABLE: usize = 6;

pub const PRELUDE: &str = "enum __attribute__((packed)) Small { SMALL_MAX = 255 };\n";

/// Members that Rust has no exact form of.
const UNUSUAL: &[&str] = &[
    "int unusual : 3;",
    "long double unusual;",
    "_Complex float unusual;",
    "float unusual __attribute__((vector_size(8)));",
];

impl Scalar {
    /// A value made of the 64 `bits`, in C and in Rust.
    pub fn value(self, bits: &str) -> (String, String) {
        let Self(c, rust) = self;
        match rust {
            "f32" | "f64" => (format!("({c})({bits} >> 44)"), format!("({bits} >> 44) as {rust}")),
            "bool" => (format!("({bits} >> 63)"), format!("({bits} >> 63 != 0)")),
            "i128" => (format!("((__int128){bits} << 40)"), format!("(({bits} as i128) << 40)")),
            "Small" => (format!("(unsigned char){bits}"), format!("Small({bits} as u8)")),
            _ => (format!("({c}){bits}"), format!("({bits} as {rust})")),
        }
    }
}

/// The way to a part of a value. Rust has a name for an anonymous member, where C has none.
#[derive(Clone, Default)]
pub struct Path {
    pub c: String,
    pub rust: String,
}

impl Path {
    fn both(text: String) -> Self {
        Self { c: text.clone(), rust: text }
    }

    fn then(&self, next: &Path) -> Path {
        Path { c: self.c.clone() + &next.c, rust: self.rust.clone() + &next.rust }
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    /// The scalars that hold a value. Of a union's members, only one does.
    pub leaves: Vec<(Path, Scalar)>,
    /// The fields that have an offset to compare.
    pub fields: Vec<Path>,
}

pub struct CType {
    pub c: String,
    pub rust: String,
    /// Empty for a scalar.
    pub definition: String,
    pub is_returnable: bool,
    pub shape: Shape,
}

/// All scalars, then `count` structs and unions, each of which may hold those before it.
pub fn types(rng: &mut Rng, count: usize) -> Vec<CType> {
    let scalar = |(index, &scalar): (usize, &Scalar)| CType {
        c: scalar.0.to_owned(),
        rust: scalar.1.to_owned(),
        definition: String::new(),
        is_returnable: index < RETURNABLE,
        shape: Shape { leaves: vec![(Path::default(), scalar)], fields: Vec::new() },
    };
    let mut types: Vec<_> = SCALARS.iter().enumerate().map(scalar).collect();
    for index in 0..count {
        let name = format!("Record{index}");
        let (text, shape) = Builder { rng, types: &types, fields: 0 }.record(0);
        let definition = match rng.u8(..50) {
            0 => format!("#pragma pack(push, 4)\ntypedef {text} {name};\n#pragma pack(pop)\n"),
            _ => format!("typedef {text} {name};\n"),
        };
        types.push(CType { c: name.clone(), rust: name, definition, is_returnable: true, shape });
    }
    types
}

struct Builder<'a> {
    rng: &'a mut Rng,
    types: &'a [CType],
    /// How many fields have been named. Anonymous members share their parent's names.
    fields: usize,
}

impl Builder<'_> {
    fn alignment(&mut self) -> u32 {
        [2, 4, 8, 8, 8, 16, 16, 32][self.rng.usize(..8)]
    }

    fn record(&mut self, depth: u8) -> (String, Shape) {
        let is_union = self.rng.u8(..5) == 0;
        let attribute = match self.rng.u8(..80) {
            0 => "__attribute__((packed))".to_owned(),
            1..=8 => format!("__attribute__((aligned({})))", self.alignment()),
            _ => String::new(),
        };
        // Most are small, since only those are passed in registers.
        let count = [1, 2, 2, 2, 3, 3, 4, 6][self.rng.usize(..8)];
        let (active, mut body, mut shape) =
            (self.rng.usize(..count), String::new(), Shape::default());
        for index in 0..count {
            let (text, field) = self.field(depth, index > 0);
            body += &text;
            shape.fields.extend(field.fields);
            shape.leaves.extend(field.leaves.into_iter().filter(|_| !is_union || index == active));
        }
        if self.rng.u8(..60) == 0 && depth == 0 {
            body += UNUSUAL[self.rng.usize(..UNUSUAL.len())];
        }
        (format!("{} {attribute} {{ {body}}}", if is_union { "union" } else { "struct" }), shape)
    }

    fn field(&mut self, depth: u8, may_be_anonymous: bool) -> (String, Shape) {
        let name = format!("f{}", self.fields);
        let choice = self.rng.u8(..20);
        if choice == 0 && depth < 2 && may_be_anonymous {
            // It is named after its first field, which takes the next name.
            let (text, inner) = self.record(depth + 1);
            let keyword = text.split(' ').next().unwrap();
            let path = Path { c: String::new(), rust: format!(".{name}_{keyword}") };
            return (format!("{text}; "), inner.under(&path));
        }
        self.fields += 1;
        let (ty, mut shape) = match choice {
            1 | 2 if depth < 2 => self.record(depth + 1),
            _ => {
                let end = match choice {
                    ..=6 => self.types.len(),
                    7..=12 => 2,
                    _ => SCALARS.len(),
                };
                let small = self.types[..end].iter().filter(|ty| ty.shape.leaves.len() <= 6);
                let ty = self.rng.choice(small.collect::<Vec<_>>()).unwrap();
                (ty.c.clone(), Shape { fields: Vec::new(), ..ty.shape.clone() })
            }
        };
        let mut suffix = String::new();
        while self.rng.u8(..7) == 0 && shape.leaves.len() <= 4 && suffix.len() < 6 {
            let length = self.rng.usize(1..4);
            let element = |index| shape.under(&Path::both(format!("[{index}]"))).leaves;
            shape = Shape { leaves: (0..length).flat_map(element).collect(), fields: Vec::new() };
            suffix.insert_str(0, &format!("[{length}]"));
        }
        let prefix = match self.rng.u8(..16) {
            0 | 1 => format!("__attribute__((aligned({}))) ", self.alignment()),
            // The second keeps the first from asking for less than the type has, which C forbids.
            2 if !ty.contains('{') => format!("_Alignas({}) _Alignas({ty}) ", self.alignment()),
            _ => String::new(),
        };
        let path = Path::both(format!(".{name}"));
        let mut shape = shape.under(&path);
        shape.fields.push(path);
        (format!("{prefix}{ty} {name}{suffix}; "), shape)
    }
}

impl Shape {
    fn under(&self, path: &Path) -> Shape {
        Shape {
            leaves: self.leaves.iter().map(|(leaf, scalar)| (path.then(leaf), *scalar)).collect(),
            fields: self.fields.iter().map(|field| path.then(field)).collect(),
        }
    }
}
