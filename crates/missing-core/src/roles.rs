//! The role of a column: as it is declared, or as its cells suggest.

use crate::{Column, Error, Kind, Note, NoteKind, Result, Role, TableOptions, identifier};

pub(crate) fn role_of(column: &Column, options: &TableOptions, notes: &mut Vec<Note>) -> Result<Role> {
    let name = column.name();
    let declared = options.declared_role(name)?;
    if column.kind() == Kind::Other {
        if declared.is_some_and(|role| role != Role::Ignored) {
            return Err(Error::column(
                name,
                format!("column {name:?} holds nested or binary values, which no method can use"),
            ));
        }
        notes.push(Note::column(
            NoteKind::SetAside,
            name,
            "nested, binary or extension values are carried through and not used",
        ));
        return Ok(Role::Ignored);
    }
    if let Some(role) = declared {
        return Ok(role);
    }
    if let Some(reason) = identifier::reason(column) {
        let text = format!("taken for an identifier, since {reason}: neither filled nor used");
        notes.push(Note::column(NoteKind::SetAside, name, text));
        return Ok(Role::Identifier);
    }
    if options.keys.iter().any(|key| key == name) {
        return Ok(Role::Key);
    }
    if identifier::is_foreign_key(column) {
        let text = "taken for a key into another table: never filled, and kept out of saved models";
        notes.push(Note::column(NoteKind::SetAside, name, text));
        return Ok(Role::Key);
    }
    Ok(if options.columns.is_empty() { Role::Feature } else { Role::Predictor })
}
