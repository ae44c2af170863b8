//! The one table of a result: a row for each target, and the columns that the stages have added, found by type.

use crate::base::lock;
use crate::base::maybe::Maybe;
use crate::image::scene::Scene;
use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// What one stage adds.
pub trait Columns: Any + Send + Sync {
    /// The memory that grows with the number of targets.
    fn bytes(&self) -> usize;

    /// Anything that a user should know.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Columns for every export to write, after the fields of [`Vector`](crate::Vector).
    fn exported(&self) -> Vec<Exported<'_>> {
        Vec::new()
    }
}

pub struct Exported<'a> {
    pub name: &'static str,
    /// In UDUNITS spelling.
    pub units: &'static str,
    pub long_name: &'static str,
    pub values: &'a [Maybe],
}

pub fn bytes_of<T>(column: &Vec<T>) -> usize {
    column.capacity() * size_of::<T>()
}

/// Tells one run of a stage from every other.
type Revision = u64;

/// One run's columns. Clones share them.
#[derive(Clone)]
pub struct Entry {
    kind: TypeId,
    name: &'static str,
    revision: Revision,
    columns: Arc<dyn Columns>,
}

impl Entry {
    pub fn new<C: Columns>(columns: C) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let revision = RUNS.fetch_add(1, Ordering::Relaxed);
        Self {
            kind: TypeId::of::<C>(),
            name: type_name::<C>(),
            revision,
            columns: Arc::new(columns),
        }
    }
}

#[derive(Clone, Default)]
pub struct Table {
    entries: Vec<Entry>,
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list()
            .entries(self.entries.iter().map(|entry| entry.name))
            .finish()
    }
}

impl Table {
    /// In place of any columns of the same type.
    pub fn put(&mut self, entry: Entry) {
        self.entries.retain(|kept| kept.kind != entry.kind);
        self.entries.push(entry);
    }

    fn entry(&self, kind: TypeId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.kind == kind)
    }

    fn revision(&self, kind: TypeId) -> Option<Revision> {
        self.entry(kind).map(|entry| entry.revision)
    }

    /// For the columns of a stage that may have been idle.
    pub fn find<C: Columns>(&self) -> Option<&C> {
        (&*self.entry(TypeId::of::<C>())?.columns as &dyn Any).downcast_ref()
    }

    pub fn get<C: Columns>(&self) -> &C {
        self.find()
            .unwrap_or_else(|| panic!("no earlier stage gave {}", type_name::<C>()))
    }

    pub fn all(&self) -> impl Iterator<Item = &dyn Columns> {
        self.entries.iter().map(|entry| &*entry.columns)
    }

    pub fn bytes(&self) -> usize {
        self.all().map(Columns::bytes).sum()
    }
}

/// The columns that a stage asked for, and which run's it got, if any.
pub struct Reads(Vec<(TypeId, Option<Revision>)>);

impl Reads {
    pub fn would_be_the_same_in(&self, table: &Table) -> bool {
        self.0.iter().all(|&(kind, revision)| table.revision(kind) == revision)
    }
}

/// A stage's view of the scene and of the table so far.
pub struct Inputs<'a> {
    pub scene: &'a Scene,
    table: &'a Table,
    reads: Mutex<Vec<(TypeId, Option<Revision>)>>,
}

impl<'a> Inputs<'a> {
    pub fn new(scene: &'a Scene, table: &'a Table) -> Self {
        Self {
            scene,
            table,
            reads: Mutex::default(),
        }
    }

    fn note<C: Columns>(&self) {
        lock(&self.reads).push((TypeId::of::<C>(), self.table.revision(TypeId::of::<C>())));
    }

    pub fn get<C: Columns>(&self) -> &'a C {
        self.note::<C>();
        self.table.get()
    }

    pub fn find<C: Columns>(&self) -> Option<&'a C> {
        self.note::<C>();
        self.table.find()
    }

    pub fn into_reads(self) -> Reads {
        Reads(std::mem::take(&mut lock(&self.reads)))
    }
}
