//! The entries of one side, kept outside memory. The rule needs only their hashes, so most are never read again.
//!
//! The first megabytes stay in memory. After that they go to a temporary file, which has no name and so cannot outlive
//! the process.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// Each item starts at a multiple of this, so that four bytes can address 64 GiB.
const ALIGNMENT: usize = 16;
const BLOCK_BYTES: usize = 8 << 10;
const CACHED_BLOCKS: usize = 64;
const MEMORY_BYTES: usize = 4 << 20;

/// Where an item is in its spool. A later item has a greater one.
pub(super) type Spot = u32;

#[derive(Default)]
pub(super) struct Spool {
    /// How many bytes the file holds. It is a multiple of the block size.
    written: u64,
    /// The bytes that follow those.
    tail: Vec<u8>,
    disk: RefCell<Disk>,
}

#[derive(Default)]
struct Disk {
    file: Option<File>,
    cache: Vec<Block>,
    /// The first failure. Nothing that was read after it can be trusted.
    error: Option<String>,
}

#[derive(Clone, Default)]
struct Block {
    number: Option<u64>,
    bytes: Vec<u8>,
}

impl Spool {
    /// The spot that the next item gets.
    pub(super) fn end(&self) -> Spot {
        Spot::try_from((self.written + self.tail.len() as u64) / ALIGNMENT as u64).unwrap_or(Spot::MAX)
    }

    /// Adds the item that `write` appends to its argument.
    pub(super) fn append(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Spot {
        let spot = self.end();
        let start = self.tail.len();
        self.tail.extend([0; 4]);
        write(&mut self.tail);
        let length = u32::try_from(self.tail.len() - start - 4);
        self.tail[start..start + 4].copy_from_slice(&length.unwrap_or(0).to_ne_bytes());
        self.tail.resize(self.tail.len().next_multiple_of(ALIGNMENT), 0);
        if length.is_err() || spot == Spot::MAX {
            self.disk.get_mut().error.get_or_insert("one side has over 64 GiB of entries: name fewer streams".into());
        }
        if self.tail.len() >= MEMORY_BYTES {
            self.flush();
        }
        spot
    }

    fn flush(&mut self) {
        let length = self.tail.len() / BLOCK_BYTES * BLOCK_BYTES;
        let disk = self.disk.get_mut();
        if disk.error.is_none() {
            disk.error = disk.write(&self.tail[..length]).err().map(describe);
        }
        self.tail.drain(..length);
        self.written += length as u64;
    }

    /// The item at a spot. It is empty after a failure, which `check` then reports.
    pub(super) fn read(&self, spot: Spot) -> Vec<u8> {
        let mut disk = self.disk.borrow_mut();
        if disk.error.is_some() {
            return Vec::new();
        }
        self.item(&mut disk, spot).unwrap_or_else(|error| {
            disk.error = Some(describe(error));
            Vec::new()
        })
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.disk.borrow().error.clone().map_or(Ok(()), Err)
    }

    fn item(&self, disk: &mut Disk, spot: Spot) -> io::Result<Vec<u8>> {
        let start = u64::from(spot) * ALIGNMENT as u64;
        let length = self.bytes_from(disk, start)?.first_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
        let length = u32::from_ne_bytes(*length) as usize;
        let mut item = Vec::with_capacity(length);
        while item.len() < length {
            let bytes = self.bytes_from(disk, start + 4 + item.len() as u64)?;
            item.extend_from_slice(&bytes[..bytes.len().min(length - item.len())]);
        }
        Ok(item)
    }

    /// The bytes from an offset to the end of its block.
    fn bytes_from<'a>(&'a self, disk: &'a mut Disk, offset: u64) -> io::Result<&'a [u8]> {
        match offset.checked_sub(self.written) {
            Some(in_tail) => Ok(&self.tail[in_tail as usize..]),
            None => Ok(&disk.block(offset / BLOCK_BYTES as u64)?[(offset % BLOCK_BYTES as u64) as usize..]),
        }
    }
}

impl Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)
    }

    fn block(&mut self, number: u64) -> io::Result<&[u8]> {
        self.cache.resize(CACHED_BLOCKS, Block::default());
        let block = &mut self.cache[(number % CACHED_BLOCKS as u64) as usize];
        if block.number != Some(number) {
            let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
            block.bytes.resize(BLOCK_BYTES, 0);
            file.seek(SeekFrom::Start(number * BLOCK_BYTES as u64))?;
            file.read_exact(&mut block.bytes)?;
            block.number = Some(number);
        }
        Ok(&block.bytes)
    }
}

fn describe(error: io::Error) -> String {
    let folder = std::env::temp_dir();
    format!(
        "cannot keep the entries in a temporary file in {}: {error}; set TMPDIR to another folder",
        folder.display()
    )
}

/// Appends a byte string after its length, which takes one byte if it is short.
#[inline]
pub(super) fn put(out: &mut Vec<u8>, string: &[u8]) {
    if string.len() < usize::from(u8::MAX) {
        out.push(string.len() as u8);
    } else {
        // A string of Redis is 512 MB at most.
        out.push(u8::MAX);
        out.extend((string.len() as u32).to_ne_bytes());
    }
    out.extend_from_slice(string);
}

/// Reads the parts of an item. Past its end, each part is zero or empty.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a>(pub(super) &'a [u8]);

impl<'a> Parts<'a> {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn array<const N: usize>(&mut self) -> [u8; N] {
        let (first, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        self.0 = rest;
        *first
    }

    pub(super) fn byte(&mut self) -> u8 {
        self.array::<1>()[0]
    }

    pub(super) fn u32(&mut self) -> u32 {
        u32::from_ne_bytes(self.array())
    }

    pub(super) fn u64(&mut self) -> u64 {
        u64::from_ne_bytes(self.array())
    }

    pub(super) fn string(&mut self) -> &'a [u8] {
        let length = match self.byte() {
            u8::MAX => self.u32() as usize,
            short => usize::from(short),
        };
        let (string, rest) = self.0.split_at(length.min(self.0.len()));
        self.0 = rest;
        string
    }

    pub(super) fn text(&mut self) -> &'a str {
        str::from_utf8(self.string()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_come_back_from_the_file_and_from_memory() {
        let mut spool = Spool::default();
        let items: Vec<_> = (0..400).map(|number| vec![number as u8; number * number % 40_000]).collect();
        let spots: Vec<_> = items.iter().map(|item| spool.append(|out| put(out, item))).collect();
        assert!(spool.written > 0 && !spool.tail.is_empty());
        for (item, spot) in items.iter().zip(spots).rev() {
            assert_eq!(Parts(&spool.read(spot)).string(), item);
        }
        assert_eq!(spool.check(), Ok(()));
    }
}
