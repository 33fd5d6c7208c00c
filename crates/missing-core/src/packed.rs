//! Long lists in model files, as arrays of raw bytes: `#[serde(with = "packed")]`.
//!
//! An array is one byte that gives the width of its numbers, and then the numbers, little-endian. They
//! take the least width that holds them all exactly. A list of structs is one array for each field.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What a list can be made of.
pub trait Packed: Sized + 'static {
    /// The list as a file holds it.
    type Arrays: Serialize + DeserializeOwned;

    /// The arrays of a list.
    fn pack<'a>(items: impl Iterator<Item = &'a Self> + Clone) -> Self::Arrays;
    /// The list again; `None` if the arrays are too short for each other.
    fn unpack(arrays: Self::Arrays) -> Option<Vec<Self>>;
}

/// Writes a list.
pub fn serialize<T: Packed, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    T::pack(items.iter()).serialize(serializer)
}

/// Reads a list.
pub fn deserialize<'de, T: Packed, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    T::unpack(Deserialize::deserialize(deserializer)?).ok_or_else(|| Error::custom("arrays of unequal length"))
}

/// Numbers of one type.
pub struct Array<T>(pub Vec<T>);

struct ArrayVisitor<T>(PhantomData<T>);

/// Each line names a type and the types that it may be stored as, the narrowest first.
macro_rules! numbers {
    ($($number:ty: $($stored:ty),*;)*) => {$(
        impl Packed for $number {
            type Arrays = Array<Self>;

            fn pack<'a>(items: impl Iterator<Item = &'a Self> + Clone) -> Array<Self> {
                Array(items.copied().collect())
            }

            fn unpack(array: Array<Self>) -> Option<Vec<Self>> {
                Some(array.0)
            }
        }

        impl Serialize for Array<$number> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut bytes = Vec::new();
                $(let fits = |&number: &$number| (number as $stored as $number).to_le_bytes() == number.to_le_bytes();
                // Without a branch for each number, these loops become vector instructions.
                if bytes.is_empty() && self.0.chunks(256).all(|run| run.iter().fold(true, |all, it| all & fits(it))) {
                    bytes.resize(1 + self.0.len() * size_of::<$stored>(), size_of::<$stored>() as u8);
                    let slots = bytes[1..].as_chunks_mut().0.iter_mut().zip(&self.0);
                    slots.for_each(|(slot, &number)| *slot = (number as $stored).to_le_bytes());
                })*
                serializer.serialize_bytes(&bytes)
            }
        }

        impl<'de> Deserialize<'de> for Array<$number> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_bytes(ArrayVisitor::<$number>(PhantomData))
            }
        }

        impl Visitor<'_> for ArrayVisitor<$number> {
            type Value = Array<$number>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an array of numbers")
            }

            fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                $(if let Some((numbers, [])) = bytes.strip_prefix(&[size_of::<$stored>() as u8]).map(<[u8]>::as_chunks) {
                    return Ok(Array(numbers.iter().map(|&bytes| <$stored>::from_le_bytes(bytes) as $number).collect()));
                })*
                Err(E::invalid_length(bytes.len(), &self))
            }
        }
    )*};
}

numbers! {
    u32: u8, u16, u32;
    f32: f32;
    f64: f32, f64;
}

/// Lists of lists, one after another.
#[derive(Serialize, Deserialize)]
pub struct Nested<A> {
    lengths: Array<u32>,
    items: A,
}

impl<T: Packed> Packed for Vec<T> {
    type Arrays = Nested<T::Arrays>;

    fn pack<'a>(lists: impl Iterator<Item = &'a Self> + Clone) -> Self::Arrays {
        Nested {
            lengths: Array(lists.clone().map(|list| list.len() as u32).collect()),
            items: T::pack(lists.flatten()),
        }
    }

    fn unpack(Nested { lengths, items }: Self::Arrays) -> Option<Vec<Self>> {
        let mut items = T::unpack(items)?.into_iter();
        let next =
            |length: u32| (items.len() >= length as usize).then(|| items.by_ref().take(length as usize).collect());
        lengths.0.into_iter().map(next).collect()
    }
}

/// Makes a struct of numbers [`Packed`]: `packed_fields!(Cut { feature: u32, at: f32 });`.
#[macro_export]
macro_rules! packed_fields {
    ($name:ident { $($field:ident: $number:ty),* }) => {
        const _: () = {
            use $crate::packed::{Array, Packed};

            #[derive(serde::Serialize, serde::Deserialize)]
            pub struct Arrays {
                $($field: Array<$number>,)*
            }

            impl Packed for $name {
                type Arrays = Arrays;

                fn pack<'a>(items: impl Iterator<Item = &'a Self> + Clone) -> Arrays {
                    Arrays { $($field: Array(items.clone().map(|item| item.$field).collect()),)* }
                }

                fn unpack(Arrays { $($field),* }: Arrays) -> Option<Vec<Self>> {
                    let lengths = [$($field.0.len()),*];
                    let item = |at: usize| Self { $($field: $field.0[at]),* };
                    lengths.iter().all(|&length| length == lengths[0]).then(|| (0..lengths[0]).map(item).collect())
                }
            }
        };
    };
}
