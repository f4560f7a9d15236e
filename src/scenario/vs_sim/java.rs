//! The part of Java's object streams that VS-Sim writes: boxed values, strings, maps and vectors.
//!
//! Objects refer to each other by handle and are never followed recursively, and no length is
//! trusted, so a damaged stream costs no more time, stack or memory than its size.

use std::borrow::Cow;
use std::rc::Rc;

const MAGIC: &[u8] = &[0xac, 0xed, 0, 5];
const NULL: u8 = 0x70;
const REFERENCE: u8 = 0x71;
const CLASS: u8 = 0x72;
const OBJECT: u8 = 0x73;
const STRING: u8 = 0x74;
const ARRAY: u8 = 0x75;
const BLOCK: u8 = 0x77;
const END: u8 = 0x78;
const FIRST_HANDLE: u32 = 0x7e_0000;
/// The flag of a class that writes more than its fields.
const WRITES_MORE: u8 = 1;
const MAX_DEPTH: usize = 64;

pub(super) type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub(super) struct Handle(u32);

pub(super) enum Object<'a> {
    Bool(bool),
    Int(i64),
    Float(f32),
    Text(Cow<'a, str>),
    /// Keys and values in turn.
    Map(Vec<Handle>),
    Array(Vec<Handle>),
    Vector {
        array: Handle,
        len: usize,
    },
    Class(Rc<Class<'a>>),
    /// Null, an object that is still being read, or one of no interest.
    Other,
}

pub(super) struct Class<'a> {
    name: &'a [u8],
    field_types: Vec<u8>,
    writes_more: bool,
    parent: Handle,
}

/// An object's contents.
#[derive(Default)]
struct Contents {
    numbers: Vec<i64>,
    objects: Vec<Handle>,
}

pub(super) struct Stream<'a> {
    size: usize,
    rest: &'a [u8],
    /// By handle, after null.
    objects: Vec<Object<'a>>,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("not a file saved by VS-Sim")?;
        Ok(Self { size: bytes.len(), rest, objects: vec![Object::Other] })
    }

    pub fn next(&mut self) -> Result<Handle> {
        self.object(0)
    }

    pub fn get(&self, handle: Handle) -> &Object<'a> {
        &self.objects[handle.0 as usize]
    }

    pub fn damaged(&self, why: &str) -> String {
        format!("damaged, or not saved by VS-Sim: {why} at byte {}", self.size - self.rest.len())
    }

    fn check(&self, depth: usize) -> Result<()> {
        if depth >= MAX_DEPTH {
            return Err(self.damaged(&format!("over the limit of {MAX_DEPTH} levels of nesting")));
        }
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<Handle> {
        self.check(depth)?;
        match self.byte()? {
            NULL => Ok(Handle(0)),
            REFERENCE => {
                let index = (self.number(4)? as u32).wrapping_sub(FIRST_HANDLE - 1);
                let known = (1..self.objects.len()).contains(&(index as usize));
                known.then_some(Handle(index)).ok_or_else(|| self.damaged("a reference to nothing"))
            }
            STRING => self.define(|it| Ok(Object::Text(String::from_utf8_lossy(it.name()?)))),
            CLASS => self.define(|it| it.class(depth + 1)),
            OBJECT => {
                let class = self.object(depth + 1)?;
                self.define(|it| it.instance(class, depth + 1))
            }
            ARRAY => {
                let class = self.object(depth + 1)?;
                self.define(|it| it.array(class, depth + 1))
            }
            _ => Err(self.damaged("an unknown kind of object")),
        }
    }

    /// An object gets its handle before those inside it.
    fn define(&mut self, read: impl FnOnce(&mut Self) -> Result<Object<'a>>) -> Result<Handle> {
        let index = self.objects.len();
        self.objects.push(Object::Other);
        self.objects[index] = read(self)?;
        Ok(Handle(index as u32))
    }

    fn class(&mut self, depth: usize) -> Result<Object<'a>> {
        let name = self.name()?;
        let _serial_version = self.take(8)?;
        let writes_more = self.byte()? & WRITES_MORE != 0;
        let field_type = |it: &mut Self| {
            let (code, _name) = (it.byte()?, it.name()?);
            if matches!(code, b'L' | b'[') {
                it.object(depth)?;
            }
            Ok(code)
        };
        let field_types = (0..self.number(2)?).map(|_| field_type(self)).collect::<Result<_>>()?;
        self.extras(&mut Contents::default(), depth)?;
        let parent = self.object(depth)?;
        Ok(Object::Class(Rc::new(Class { name, field_types, writes_more, parent })))
    }

    fn class_at(&self, handle: Handle) -> Result<Rc<Class<'a>>> {
        match self.get(handle) {
            Object::Class(class) => Ok(class.clone()),
            _ => Err(self.damaged("an object without a class")),
        }
    }

    fn instance(&mut self, class: Handle, depth: usize) -> Result<Object<'a>> {
        let class = self.class_at(class)?;
        let mut contents = Contents::default();
        self.fields(&class, &mut contents, depth)?;
        Ok(match (class.name, &contents.numbers[..], &contents.objects[..]) {
            (b"java.lang.Boolean", &[flag], _) => Object::Bool(flag != 0),
            (b"java.lang.Integer", &[number], _) => Object::Int((number as i32).into()),
            (b"java.lang.Long", &[number], _) => Object::Int(number),
            (b"java.lang.Float", &[bits], _) => Object::Float(f32::from_bits(bits as u32)),
            (b"java.util.HashMap", ..) => Object::Map(contents.objects),
            (b"java.util.Vector", &[_, len], &[array]) => {
                Object::Vector { array, len: len as usize }
            }
            _ => Object::Other,
        })
    }

    /// The fields of an object's ancestors come before its own.
    fn fields(&mut self, class: &Class, contents: &mut Contents, depth: usize) -> Result<()> {
        self.check(depth)?;
        if class.parent.0 != 0 {
            self.fields(&*self.class_at(class.parent)?, contents, depth + 1)?;
        }
        class.field_types.iter().try_for_each(|code| self.field(*code, contents, depth))?;
        if class.writes_more { self.extras(contents, depth) } else { Ok(()) }
    }

    fn array(&mut self, class: Handle, depth: usize) -> Result<Object<'a>> {
        let code = self.class_at(class)?.name.get(1).copied().unwrap_or_default();
        let mut contents = Contents::default();
        (0..self.number(4)?).try_for_each(|_| self.field(code, &mut contents, depth))?;
        Ok(Object::Array(contents.objects))
    }

    fn field(&mut self, code: u8, contents: &mut Contents, depth: usize) -> Result<()> {
        let width = match code {
            b'L' | b'[' => return self.object(depth).map(|object| contents.objects.push(object)),
            b'Z' | b'B' => 1,
            b'S' | b'C' => 2,
            b'I' | b'F' => 4,
            b'J' | b'D' => 8,
            _ => return Err(self.damaged("an unknown type")),
        };
        self.number(width).map(|number| contents.numbers.push(number))
    }

    /// What a class writes after its fields. Only the objects matter.
    fn extras(&mut self, contents: &mut Contents, depth: usize) -> Result<()> {
        loop {
            match *self.rest {
                [END, ..] => return self.take(1).map(drop),
                [BLOCK, ..] => {
                    let len = self.take(2)?[1];
                    self.take(len.into())?;
                }
                _ => contents.objects.push(self.object(depth)?),
            }
        }
    }

    fn name(&mut self) -> Result<&'a [u8]> {
        let len = self.number(2)?;
        self.take(len as usize)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// Unsigned, unless it is eight bytes wide.
    fn number(&mut self, width: usize) -> Result<i64> {
        Ok(self.take(width)?.iter().fold(0, |number, byte| number << 8 | i64::from(*byte)))
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let cut_short = || format!("the file is cut short: it ends after {} bytes", self.size);
        self.rest.split_off(..len).ok_or_else(cut_short)
    }
}
