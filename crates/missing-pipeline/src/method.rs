//! Turns the list in `registry.rs` into a [`Method`] and its model, and finds methods by name.

use missing_core::{Error, Result, nearest_name};

use crate::{Method, MethodOptions};

/// Each entry is `Variant(Settings): "name", "about", [options], |options| settings;`.
macro_rules! methods {
    ($($variant:ident($settings:ty): $name:literal, $about:literal, [$($option:literal),*], $make:expr;)*) => {
        /// Any filling method with its settings.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum Method {
            $(#[doc = $about] $variant($settings),)*
        }

        /// What any [`Method`] has learned. In a file its tag is the method's name, so methods
        /// can be added in any order.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant, reason = "a plan holds only a few")]
        pub enum MethodModel {
            $(#[doc = concat!("The model of `", $name, "`.")] $variant(<$settings as Imputer>::Model),)*
        }

        impl Method {
            /// The name of every method.
            pub const NAMES: &[&str] = &[$($name),*];

            /// Every method, with what it does and the options that it takes.
            pub const ALL: &[MethodInfo] = &[$(MethodInfo {
                name: $name,
                about: $about,
                options: &[$($option),*],
                make: |options| {
                    let make: fn(&MethodOptions) -> Result<$settings> = $make;
                    make(options).map(Method::$variant)
                },
            }),*];

            /// The name by which users ask for it.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }
        }

        impl Imputer for Method {
            type Model = MethodModel;

            fn traits(&self) -> Traits {
                match self { $(Self::$variant(method) => method.traits(),)* }
            }

            fn fit(&self, table: &Table, run: &Run) -> Result<MethodModel> {
                match self { $(Self::$variant(method) => method.fit(table, run).map(MethodModel::$variant),)* }
            }

            fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
                match self { $(Self::$variant(method) => method.fit_fill(table, run),)* }
            }

            fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(MethodModel, Fills)> {
                match self {
                    $(Self::$variant(method) => {
                        method.fit_and_fill(table, run).map(|(model, fills)| (MethodModel::$variant(model), fills))
                    })*
                }
            }
        }

        impl Model for MethodModel {
            fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
                match self { $(Self::$variant(model) => model.apply(table, run),)* }
            }

            fn validate(&self, schema: &Schema) -> Result<()> {
                match self { $(Self::$variant(model) => model.validate(schema),)* }
            }
        }

        impl serde::Serialize for MethodModel {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self { $(Self::$variant(model) => ($name, model).serialize(serializer),)* }
            }
        }

        impl<'de> serde::Deserialize<'de> for MethodModel {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use serde::de::{Error, SeqAccess, Visitor};
                struct Tagged;
                impl<'de> Visitor<'de> for Tagged {
                    type Value = MethodModel;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str("a method's name and its model")
                    }

                    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<MethodModel, A::Error> {
                        let name: String = pair.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
                        let model = match name.as_str() {
                            $($name => pair.next_element()?.map(MethodModel::$variant),)*
                            unknown => return Err(Error::unknown_variant(unknown, Method::NAMES)),
                        };
                        model.ok_or_else(|| Error::invalid_length(1, &self))
                    }
                }
                deserializer.deserialize_tuple(2, Tagged)
            }
        }
    };
}
pub(crate) use methods;

/// The method of those who name none.
pub const DEFAULT_METHOD: &str = "auto";

/// A method as the registry lists it.
#[derive(Clone, Copy, Debug)]
pub struct MethodInfo {
    /// The name by which users ask for it.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// The names of its options.
    pub options: &'static [&'static str],
    pub(crate) make: fn(&MethodOptions) -> Result<Method>,
}

impl MethodInfo {
    /// Finds a method. The error suggests the nearest name.
    pub fn named(name: &str) -> Result<&'static Self> {
        let spelled = name.trim().to_lowercase().replace('_', "-");
        Method::ALL.iter().find(|info| info.name == spelled).ok_or_else(|| {
            let hint = match nearest_name(name, Method::NAMES.iter().copied()) {
                Some(nearest) => format!("did you mean {nearest:?}?"),
                None => format!("choose one of {}", Method::NAMES.join(", ")),
            };
            Error::Unsuitable(format!("there is no method {name:?}; {hint}"))
        })
    }

    /// Refuses an option that is not the method's own, and says whose it is or what was meant.
    pub(crate) fn check_option(&self, option: &str, also_known: &[&str]) -> Result<()> {
        if self.options.contains(&option) {
            return Ok(());
        }
        let owners: Vec<&str> =
            Method::ALL.iter().filter(|info| info.options.contains(&option)).map(|info| info.name).collect();
        let hint = if !owners.is_empty() {
            format!("it belongs to {}", owners.join(", "))
        } else if let Some(nearest) = nearest_name(option, self.options.iter().chain(also_known).copied()) {
            format!("did you mean {nearest:?}?")
        } else if self.options.is_empty() {
            "it takes none".into()
        } else {
            format!("it takes {}", self.options.join(", "))
        };
        Err(Error::Unsuitable(format!("the method {} has no option {option:?}; {hint}", self.name)))
    }
}

impl Method {
    /// The method of this name. An option that it does not have is an error.
    pub fn named(name: &str, options: &MethodOptions) -> Result<Self> {
        let info = MethodInfo::named(name)?;
        options.names().try_for_each(|option| info.check_option(option, &[]))?;
        (info.make)(options)
    }
}
