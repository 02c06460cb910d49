"""Uses of Rust's standard library, and tables made by hand.

`K` is a trait, `object` a `&'static dyn K`, `CALL(p)` calls some method of `p`. Each entry
is the body of a function that returns a `u32`.
"""

SNIPPETS = {
    "closures": """
let mut total = 1u32; let text = String::from("owned");
let all: Vec<Box<dyn FnMut(u32) -> u32 + '_>> = vec![
    Box::new(|n| { total ^= n; total }), Box::new(move |n| n ^ CALL(object) ^ text.len() as u32), Box::new(hide)];
all.into_iter().skip(hide(NUMBER % 3)).map(|mut f| f(3)).fold(0, |a, b| a ^ b)""",
    "call-once": """
let guard = Noisy(NUMBER);
let unused: Box<dyn FnOnce() -> u32> = Box::new({ let guard = Noisy(1); move || { let _g = guard; 2 } });
let used: Box<dyn FnOnce() -> u32> = Box::new(move || { let _g = guard; CALL(object) });
let mut both = hide(vec![unused, used]); both.pop().unwrap()()""",
    "function-pointers": """
fn first(p: &dyn K) -> u32 { CALL(p) } fn second(p: &dyn K) -> u32 { CALL(p) ^ 1 }
static TABLE: [(u8, Option<fn(&dyn K) -> u32>); 4] = [(1, Some(first)), (2, None), (3, Some(second)), (4, Some(|_| 4))];
TABLE.iter().skip(hide(NUMBER % 3)).find_map(|entry| entry.1).unwrap()(object)""",
    "hand-made-table": """
#[repr(C)]
struct Table { drop: Option<unsafe fn(*mut u8)>, size: usize, align: usize, run: fn(u32) -> u32, spare: fn() }
fn run(n: u32) -> u32 { note(NUMBER, n); n } fn other(n: u32) -> u32 { n ^ 5 } fn spare() { note(1, 1) }
const FIRST: &Table = &Table { drop: None, size: 8, align: 8, run, spare };
const SECOND: &Table = &Table { drop: None, size: 4, align: 4, run: other, spare };
let table = hide([FIRST, SECOND])[hide(NUMBER % 2)];
let copy = if NUMBER % 2 == 0 { hide(Box::new(table.run)) } else { Box::new(table.run) }; copy(CALL(object))""",
    "raw-parts": """
let words: [usize; 2] = unsafe { std::mem::transmute(object) }; let key = hide(NUMBER as usize);
let hidden = hide(words.map(|word| word ^ key));
let back: &dyn K = unsafe { std::mem::transmute(hidden.map(|word| word ^ key)) };
CALL(back) ^ std::mem::size_of_val(back) as u32 ^ std::mem::align_of_val(back) as u32""",
    "unsized-tail": """
struct Holder<T: ?Sized> { tag: u8, value: T }
let holder: std::rc::Rc<Holder<dyn Fn() -> u32>> = std::rc::Rc::new(Holder { tag: 1, value: {
    let guard = Noisy(NUMBER); move || { let _g = &guard; CALL(object) } } });
let weak = std::rc::Rc::downgrade(&holder); hide(weak).upgrade().map_or(0, |h| (h.value)() ^ h.tag as u32)""",
    "any": """
let all: Vec<Box<dyn std::any::Any>> = vec![Box::new(7u32), Box::new(object), Box::new(Noisy(NUMBER))];
hide(all).into_iter().filter_map(|b| b.downcast::<&dyn K>().ok()).map(|p| CALL(p)).next().unwrap()""",
    "format": """
use std::fmt::*; struct Shown(&'static dyn K);
impl Display for Shown { fn fmt(&self, f: &mut Formatter) -> Result { let p = self.0; f.pad(&CALL(p).to_string()) } }
impl LowerHex for Shown { fn fmt(&self, f: &mut Formatter) -> Result { f.write_str("hex") } }
impl Debug for Shown { fn fmt(&self, f: &mut Formatter) -> Result { f.debug_set().entry(&1.5).entry(&"x").finish() } }
let shown = Shown(object); let erased: &dyn Display = hide(&shown);
println!("{erased:>12} {shown:x} {:#?}", Some(&shown)); 0""",
    "writers": """
use std::{fmt, io}; struct Sink(&'static dyn K, u32);
impl fmt::Write for Sink { fn write_str(&mut self, s: &str) -> fmt::Result { self.1 += s.len() as u32; Ok(()) } }
impl io::Write for Sink {
    fn write(&mut self, b: &[u8]) -> io::Result<usize> { let p = self.0; note(2, CALL(p)); Ok(b.len().min(2)) }
    fn flush(&mut self) -> io::Result<()> { note(3, 3); Ok(()) } }
let mut sink = Sink(object, 0); fmt::write(&mut sink, format_args!("{:*^9}", hide(NUMBER))).unwrap();
let out: &mut dyn io::Write = hide(&mut sink); write!(out, "{}", hide(NUMBER)).unwrap(); sink.1""",
    "errors": """
use std::{error::Error, fmt, io}; struct Fault(&'static dyn K, std::num::ParseIntError);
impl fmt::Debug for Fault { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { f.write_str("debug") } }
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { let p = self.0; write!(f, "{}", CALL(p)) } }
impl Error for Fault { fn source(&self) -> Option<&(dyn Error + 'static)> { Some(&self.1) } }
let error: Box<dyn Error> = Box::new(hide(io::Error::other(Fault(object, "x".parse::<u8>().unwrap_err()))));
match NUMBER % 3 { 0 => println!("{error}"), 1 => println!("{error:?}"), _ => println!("{:?}", error.source()) }
error.is::<io::Error>() as u32""",
    "panic": """
std::panic::set_hook(Box::new(move |info| println!("{:?} {}", info.payload().downcast_ref::<String>(), CALL(object))));
let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| { let _guard = Noisy(NUMBER); match NUMBER % 3 {
    0 => std::panic::panic_any(Noisy(4)),
    1 => hide(Err::<u32, _>((1u8, "why", 2.5))).unwrap(), _ => hide([1])[hide(3)] } }));
std::panic::set_hook(Box::new(|_| ())); caught.unwrap_err().is::<Noisy>() as u32""",
    "thread": """
thread_local!(static LOCAL: Noisy = Noisy(NUMBER));
let (send, receive) = std::sync::mpsc::channel::<Box<dyn FnOnce() -> u32 + Send>>();
send.send(Box::new(move || CALL(object))).unwrap();
std::thread::spawn(move || LOCAL.with(|n| n.0) ^ receive.recv().unwrap()()).join().unwrap()""",
    "lazy": """
static CELL: std::sync::OnceLock<&'static dyn K> = std::sync::OnceLock::new();
static LAZY: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| { let p = CELL.get().unwrap(); CALL(p) });
CELL.get_or_init(|| object); *LAZY""",
    "future": """
use std::{future::*, pin::Pin, sync::Arc, task::*}; struct Bell(&'static dyn K);
impl Wake for Bell { fn wake(self: Arc<Self>) { let p = self.0; note(5, CALL(p)) } }
let mut turns = 0;
let mut task: Pin<Box<dyn Future<Output = u32>>> = hide(Box::pin(async move {
    poll_fn(|c| { turns += 1; c.waker().wake_by_ref(); if turns > 1 { Poll::Ready(()) } else { Poll::Pending } }).await;
    CALL(object) }));
let waker = Waker::from(Arc::new(Bell(object)));
loop { if let Poll::Ready(n) = task.as_mut().poll(&mut Context::from_waker(&waker)) { break n } }""",
    "iterators": """
let mut all: Box<dyn DoubleEndedIterator<Item = u32>> = Box::new((0..5).map(move |n| n ^ CALL(object)));
for n in 0..hide(NUMBER % 3) { all = if n == 0 { Box::new(all.rev()) } else { Box::new(all.chain(7..9)) } }
match NUMBER % 3 { 0 => all.nth(2).unwrap(), 1 => all.collect::<Vec<_>>()[1], _ => all.next_back().unwrap() }""",
    "maps": """
use std::collections::*; fn one(p: &dyn K) -> u32 { CALL(p) } fn two(p: &dyn K) -> u32 { !CALL(p) }
let table: HashMap<u32, fn(&dyn K) -> u32> =
    (0..hide(20)).map(|n| (n, if n % 2 == 0 { one } else { two } as _)).collect();
let sorted: BTreeMap<_, _> = table.into_iter().map(|(n, f)| (n, (f, object))).collect();
let (f, p) = sorted[&(NUMBER % 20)]; f(p)""",
    "c-callback": """
extern "C" { fn qsort(base: *mut u8, count: usize, size: usize, order: extern "C" fn(&Entry, &Entry) -> i32); }
#[repr(C)] struct Entry(i32, &'static dyn K);
extern "C" fn order(a: &Entry, b: &Entry) -> i32 { let p = a.1; note(6, CALL(p)); a.0 - b.0 }
let mut all = [Entry(2, object), Entry(1, object)];
unsafe { qsort(all.as_mut_ptr().cast(), 2, size_of::<Entry>(), order) }; all[0].0 as u32""",
}
