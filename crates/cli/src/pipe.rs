//! A pipe as an input. It is read once, but its start is kept, as files are looked at before they are read.

use opscope_engine::import::{Blocking, Input};
use std::io::{self, Read};
use std::{cell::RefCell, rc::Rc};

/// More than is read to tell a file's format and rank.
const KEPT_BYTES: usize = 32 << 20;

struct Pipe {
    inner: Box<dyn Read>,
    start: Vec<u8>,
    taken: u64,
}

struct Opening {
    pipe: Rc<RefCell<Pipe>>,
    position: u64,
}

/// With `is_alone`, nothing looks at it first.
pub fn input(name: String, inner: impl Read + 'static, is_alone: bool) -> Input {
    let start = Vec::with_capacity(if is_alone { 0 } else { KEPT_BYTES });
    let pipe = Rc::new(RefCell::new(Pipe { inner: Box::new(inner), start, taken: 0 }));
    Input::new(name, move || Ok(Box::new(Blocking(Opening { pipe: pipe.clone(), position: 0 }))))
}

impl Read for Opening {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Pipe { inner, start, taken } = &mut *self.pipe.borrow_mut();
        let size = if self.position == *taken {
            let size = inner.read(buffer)?;
            if *taken == start.len() as u64 && size <= start.capacity() - start.len() {
                start.extend_from_slice(&buffer[..size]);
            }
            *taken += size as u64;
            size
        } else {
            let kept = start.get(self.position as usize..).filter(|kept| !kept.is_empty());
            kept.ok_or_else(|| io::Error::other("a pipe can be read only once"))?.read(buffer)?
        };
        self.position += size as u64;
        Ok(size)
    }
}
