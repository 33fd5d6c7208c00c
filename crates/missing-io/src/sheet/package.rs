//! The zip archive of an xlsx file: where its parts are, and a copy with some of them replaced.

use std::io::{Cursor, Read, Write};

use bytes::Bytes;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::xml::{self, Parsed, Step};

/// What may follow the settings of calculation in a workbook, whose elements have a fixed order.
const AFTER_CALCULATION: [&str; 9] = [
    "oleSize",
    "customWorkbookViews",
    "pivotCaches",
    "smartTagPr",
    "smartTagTypes",
    "webPublishing",
    "fileRecoveryPr",
    "webPublishObjects",
    "extLst",
];

#[derive(Clone, Debug)]
pub struct Package {
    archive: ZipArchive<Cursor<Bytes>>,
    pub workbook: Part,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub path: String,
    pub xml: String,
}

impl Package {
    pub fn open(bytes: Bytes) -> Parsed<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
        let mut package = Self { archive, workbook: Part { path: String::new(), xml: String::new() } };
        let main = package.related("", |_, kind| kind.ends_with("/officeDocument"));
        package.workbook =
            main.or_else(|_| package.part("xl/workbook.xml")).map_err(|_| "it is a zip archive without a workbook")?;
        Ok(package)
    }

    pub fn sheet(&self, name: &str) -> Parsed<Part> {
        let tag = xml::tags(&self.workbook.xml, "sheet").find(|tag| tag.get("name").as_deref() == Some(name));
        let wanted = tag.as_ref().and_then(|tag| tag.get("id"));
        self.related(&self.workbook.path, |id, _| Some(id) == wanted.as_deref())
    }

    pub fn styles(&self) -> Parsed<Part> {
        self.related(&self.workbook.path, |_, kind| kind.ends_with("/styles"))
    }

    pub fn has_macros(&self) -> bool {
        self.part("[Content_Types].xml").is_ok_and(|types| types.xml.contains("macroEnabled.main"))
    }

    pub fn counts_from_1904(&self) -> bool {
        xml::tags(&self.workbook.xml, "workbookPr")
            .any(|tag| matches!(tag.get("date1904").as_deref(), Some("1" | "true")))
    }

    /// The workbook with the request to calculate all formulas when it is opened.
    pub fn recalculating(&self) -> Parsed<Part> {
        let (Part { path, xml }, mut prefix, mut depth) = (&self.workbook, String::new(), 0);
        for step in xml::steps(xml) {
            let new = || format!("<{prefix}calcPr fullCalcOnLoad=\"1\"/>");
            let edit = match step? {
                Step::Open(tag) if depth == 1 && tag.name() == "calcPr" => {
                    (tag.place.clone(), tag.with(&[("fullCalcOnLoad", "1")], tag.is_empty))
                }
                Step::Open(tag) if depth == 1 && AFTER_CALCULATION.contains(&tag.name()) => {
                    (tag.place.start..tag.place.start, new())
                }
                Step::Close(_, place) if depth == 1 => (place.start..place.start, new()),
                Step::Open(tag) => {
                    if depth == 0 {
                        prefix = tag.prefix().into();
                    }
                    depth += usize::from(!tag.is_empty);
                    continue;
                }
                Step::Close(..) => {
                    depth -= 1;
                    continue;
                }
            };
            return Ok(Part { path: path.clone(), xml: xml::spliced(xml, vec![edit]) });
        }
        Err("its workbook part is cut off".into())
    }

    /// The archive with these parts in place of their old selves. The others are copied unopened.
    pub fn with(&self, parts: &[Part]) -> ZipResult<Vec<u8>> {
        let (mut archive, mut writer) = (self.archive.clone(), ZipWriter::new(Cursor::new(Vec::new())));
        for at in 0..archive.len() {
            let old = archive.by_index_raw(at)?;
            let name = String::from_utf8_lossy(old.name_raw()).into_owned();
            let Some(part) = parts.iter().find(|part| part.path == name) else {
                writer.raw_copy_file(old)?;
                continue;
            };
            let options = SimpleFileOptions::default().last_modified_time(old.last_modified().unwrap_or_default());
            writer.start_file(name, options.large_file(part.xml.len() >= u32::MAX as usize))?;
            writer.write_all(part.xml.as_bytes())?;
        }
        Ok(writer.finish()?.into_inner())
    }

    /// The first part that `owner` has a relationship to for whose id and type `is_wanted` holds.
    fn related(&self, owner: &str, is_wanted: impl Fn(&str, &str) -> bool) -> Parsed<Part> {
        let (folder, name) = owner.split_at(owner.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
        let relationships = self.part(&format!("{folder}_rels/{name}.rels"))?.xml;
        let holds =
            |tag: &xml::Tag| is_wanted(&tag.get("Id").unwrap_or_default(), &tag.get("Type").unwrap_or_default());
        let tag = xml::tags(&relationships, "Relationship").find(holds).ok_or("a part is not listed")?;
        let target = tag.get("Target").unwrap_or_default();
        self.part(&format!("{folder}{target}")).or_else(|_| self.part(target.trim_start_matches('/')))
    }

    /// Letter case and the kind of slash do not count in the name of a part.
    fn part(&self, wanted: &str) -> Parsed<Part> {
        let (mut archive, plain) = (self.archive.clone(), |name: &str| name.replace('\\', "/").to_lowercase());
        for at in 0..archive.len() {
            let path = archive.by_index_raw(at).map(|part| String::from_utf8_lossy(part.name_raw()).into_owned());
            if let Some(path) = path.ok().filter(|path| plain(path) == plain(wanted)) {
                let mut xml = String::new();
                let read = archive.by_index(at).and_then(|mut part| Ok(part.read_to_string(&mut xml)?));
                return read.map(|_| Part { path, xml }).map_err(|error| format!("{wanted}: {error}"));
            }
        }
        Err(format!("it has no part {wanted}"))
    }
}
