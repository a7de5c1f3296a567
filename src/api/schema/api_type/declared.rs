//! The CEL type of a whole object, to check policies by.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::{ApiType, Schema};
use crate::api::schema::table::{Shape, StructId};
use crate::cel::{DeclType, Form, ListType};
use crate::object::Text;

impl ApiType {
    /// None for a custom resource that has no schema.
    pub(crate) fn declared_type(&self) -> Option<Arc<DeclType>> {
        let mut structs = Structs::default();
        match &self.schema {
            Schema::BuiltIn(shape) => Some(structs.declare(shape)),
            Schema::Custom(_) => {
                let Form::Object(_, fields) = &self.open_api()?.declared.as_ref()?.form else { return None };
                // A policy sees all of the metadata, unlike the rules of the CRD.
                let mut fields = fields.clone();
                fields.insert("metadata".into(), structs.declare(&self.release.types().table.object_meta));
                Some(Form::Object(None, fields).declared())
            }
        }
    }
}

#[derive(Default)]
struct Structs(HashMap<StructId, Arc<DeclType>>);

/// Most fields have one of these types.
static BOOL: LazyLock<Arc<DeclType>> = LazyLock::new(|| Form::Bool.declared());
static INT: LazyLock<Arc<DeclType>> = LazyLock::new(|| Form::Int.declared());
static STRING: LazyLock<Arc<DeclType>> = LazyLock::new(|| Form::String.declared());

impl Structs {
    /// A policy gets JSON, where a time or bytes are a string, and may test what the schema leaves open.
    fn declare(&mut self, shape: &Shape) -> Arc<DeclType> {
        match shape {
            Shape::Bool => return BOOL.clone(),
            Shape::Int32 | Shape::Int64 => return INT.clone(),
            Shape::String => return STRING.clone(),
            Shape::List(item) => Form::List(self.declare(item), ListType::Atomic),
            Shape::Map(value) => Form::Map(self.declare(value)),
            Shape::Struct(id) => return self.declare_struct(*id),
            _ => Form::Dyn,
        }
        .declared()
    }

    fn declare_struct(&mut self, id: StructId) -> Arc<DeclType> {
        if let Some(known) = self.0.get(&id) {
            return known.clone();
        }
        // A struct that holds itself is `dyn` there.
        self.0.insert(id, Form::Dyn.declared());
        let fields = id
            .get()
            .fields
            .iter()
            .map(|field| (Text::new_static(field.name), self.declare(&field.shape)))
            .collect();
        let declared = Form::Object(Some(id.get().name), fields).declared();
        self.0.insert(id, declared.clone());
        declared
    }
}
