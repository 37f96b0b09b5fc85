//! The worker: it reads the files, owns the profile, and answers the page's orders one at a time.

mod file;
mod helper;
mod source;
mod watch;

use file::File;
use futures::{StreamExt, channel::mpsc};
use js_sys::{Array, Uint8Array};
use opscope_engine::import::{self, Fault, Input};
use opscope_session::protocol::{Order, Report, decode, encode};
use opscope_session::{Session, rehearsal};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use watch::Watch;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

/// A gzipped trace's model is about this many times its size. Other files need less.
const HEAP_PER_FILE_BYTE: u64 = 6;
const MAX_HEAP_AHEAD: u64 = 1_000_000_000;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(report: &Report) {
    let bytes = Uint8Array::from(&encode(report)[..]);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).unwrap_throw();
}

/// An order is an array: its encoding, and then its files.
fn order_in(message: &JsValue) -> Result<Order, String> {
    let message: &Array = message.dyn_ref().ok_or_else(String::new)?;
    decode(&Uint8Array::from(message.get(0)).to_vec())
}

fn main() {
    // Thrown, a panic's message reaches the page as the worker's `error` event.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let watch = Rc::new(Watch::new(send));
    let (messages, inbox) = mpsc::unbounded();
    wasm_bindgen_futures::spawn_local(serve(inbox, watch.clone()));
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| match event.data().as_bool() {
        // `false` cancels. It must overtake the load that it is for.
        Some(false) => watch.cancel(),
        _ => _ = messages.unbounded_send(event.data()),
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

async fn serve(mut inbox: mpsc::UnboundedReceiver<JsValue>, watch: Rc<Watch>) {
    let mut session = None;
    while let Some(message) = inbox.next().await {
        if !Array::is_array(&message) {
            return helper::serve(File::new(message), inbox).await;
        }
        watch.restart();
        send(&Report::Done(carry_out(&message, &mut session, &watch).await.map(Into::into)));
    }
}

async fn carry_out(message: &JsValue, session: &mut Option<Session>, watch: &Rc<Watch>) -> Result<Vec<u8>, String> {
    let (files, run, is_baseline) = match order_in(message)? {
        Order::Ask(ask) => return session.as_mut().ok_or("No profile is open.")?.answer(&ask.0, &ask.1).await,
        Order::Rehearse => return rehearse().await.map(|()| Vec::new()),
        Order::Open { files, run, is_baseline } => (files, run, is_baseline),
    };
    let handles: Vec<_> = message.unchecked_ref::<Array>().iter().skip(1).map(File::new).collect();
    grow_heap(handles.iter().filter_map(File::known_size).sum());
    let is_fetched = handles.iter().any(File::is_remote);
    let input = |((name, is_in_folder), file): ((String, bool), File)| {
        let input = input(name, file, watch.clone());
        if is_in_folder { input.found_in_folder() } else { input }
    };
    let inputs = files.into_iter().zip(handles).map(input).collect();
    let profile = import::open(inputs, run.as_deref()).await.map_err(|error| match error.cause {
        Fault::Io(cause) if is_fetched => format!("{} could not be fetched: {cause}", error.file),
        _ => error.to_string(),
    })?;
    Ok(encode(&match session {
        Some(session) if is_baseline => session.set_baseline(profile),
        _ => session.insert(Session::new(profile)).about(),
    }))
}

fn input(name: String, file: File, watch: Rc<Watch>) -> Input {
    let file = Rc::new(file);
    Input::new(name, move || Ok(helper::source(file.clone(), watch.clone())))
}

async fn rehearse() -> Result<(), String> {
    for bytes in rehearsal::files() {
        let file = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&bytes[..]))).unwrap_throw();
        let input = input("rehearsal".into(), File::new(file.into()), Rc::new(Watch::silent()));
        rehearsal::look_at(import::open(vec![input], None).await.map_err(|error| error.to_string())?).await?;
    }
    Ok(())
}

/// The allocator grows the heap a little at a time, and each step is slow. Pages cost nothing until they are touched.
fn grow_heap(file_bytes: u64) {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact((file_bytes * HEAP_PER_FILE_BYTE).min(MAX_HEAP_AHEAD) as usize).ok();
    std::hint::black_box(room);
}
