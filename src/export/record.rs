//! A struct as the JSON that `serde_json` gives, without searching its fields' names for characters to escape.
//!
//! A full disk's vectors have two million names, and that search took half the time of writing them.

use serde::ser::{Error as _, Impossible, SerializeStruct};
use serde::{Serialize, Serializer};
use serde_json::{Error, Result};

/// It may hold numbers, names, options and other structs, but no lists or maps.
pub fn append(text: &mut Vec<u8>, record: &impl Serialize) -> Result<()> {
    record.serialize(Value(text))
}

/// Adds fields to the record that the text ends with. Their names must need no escaping.
pub fn extend(text: &mut Vec<u8>, more: impl IntoIterator<Item = (&'static str, f32)>) -> Result<()> {
    text.pop();
    let mut fields = Fields { text, is_empty: false };
    more.into_iter()
        .try_for_each(|(name, value)| fields.serialize_field(name, &value))?;
    fields.end()
}

struct Value<'a>(&'a mut Vec<u8>);

struct Fields<'a> {
    text: &'a mut Vec<u8>,
    is_empty: bool,
}

impl SerializeStruct for Fields<'_> {
    type Ok = ();
    type Error = Error;

    /// Inlined, so that the name's length is known and copying it takes no call.
    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.text.push(b',');
        }
        self.text.push(b'"');
        self.text.extend_from_slice(name.as_bytes());
        self.text.extend_from_slice(b"\":");
        value.serialize(Value(self.text))
    }

    fn end(self) -> Result<()> {
        self.text.push(b'}');
        Ok(())
    }
}

macro_rules! as_serde_json_does {
    ($($method:ident($($argument:ident: $type:ty),*);)+) => {$(
        fn $method(self, $($argument: $type),*) -> Result<()> {
            serde_json::Serializer::new(self.0).$method($($argument),*)
        }
    )+};
}

macro_rules! refused {
    ($($method:ident($($type:ty),*) -> $compound:ident;)+) => {$(
        type $compound = Impossible<(), Error>;

        fn $method(self, $(_: $type),*) -> Result<Self::$compound> {
            Err(Error::custom("a record holds no lists or maps"))
        }
    )+};
}

impl<'a> Serializer for Value<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeStruct = Fields<'a>;

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Fields<'a>> {
        self.0.push(b'{');
        Ok(Fields {
            text: self.0,
            is_empty: true,
        })
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<()> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<()> {
        serde_json::Serializer::new(self.0).serialize_newtype_variant(name, index, variant, value)
    }

    as_serde_json_does! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: &'static str);
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str);
    }

    refused! {
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant;
    }
}

#[cfg(test)]
mod tests {
    use crate::motion::Placed;
    use crate::winds::{Leg, Vector};

    #[test]
    fn a_vector_is_written_as_serde_json_writes_it() {
        let layer = Vector {
            x: 1e-7,
            dx: Some(f32::NAN),
            forward: Some(Leg {
                dx: -0.1,
                dy: 3e20,
                score: 1.0,
                runner_up: None,
                placed: Some(Placed::Retried),
            }),
            stationary: Some(false),
            layer: Some(2),
            ..Vector::default()
        };
        let vector = Vector {
            second_layer: Some(layer.clone().into()),
            ..layer
        };
        let (mut text, expected) = (Vec::new(), serde_json::to_string(&vector).unwrap());
        super::append(&mut text, &vector).unwrap();
        assert_eq!(str::from_utf8(&text).unwrap(), expected);

        super::extend(&mut text, [("more", 0.5)]).unwrap();
        let extended = format!("{},\"more\":0.5}}", expected.strip_suffix('}').unwrap());
        assert_eq!(str::from_utf8(&text).unwrap(), extended);
    }
}
