//! The worker: it reads the files, owns the profile, and answers the page's orders one at a time.

mod file_source;

use file_source::{FileSource, Watch};
use futures::{StreamExt, channel::mpsc};
use js_sys::{Array, Uint8Array};
use opscope_engine::import::{self, Input};
use opscope_session::Session;
use opscope_session::protocol::{Order, Report, decode, encode};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, File, MessageEvent};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn send(report: &Report) {
    let bytes = Uint8Array::from(&encode(report)[..]);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).unwrap_throw();
}

fn main() {
    // Thrown, a panic's message reaches the page as the worker's `error` event.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let watch = Rc::new(Watch::new(|bytes_read| send(&Report::Progress { bytes_read })));
    let (orders, inbox) = mpsc::unbounded();
    wasm_bindgen_futures::spawn_local(serve(inbox, watch.clone()));

    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let message: Array = event.data().unchecked_into();
        match decode(&Uint8Array::from(message.get(0)).to_vec()) {
            // It must overtake the load that it is for.
            Ok(Order::Cancel) => watch.cancel(),
            order => orders.unbounded_send((order, message.iter().skip(1).map(File::from).collect())).unwrap_throw(),
        }
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

async fn serve(mut inbox: mpsc::UnboundedReceiver<(Result<Order, String>, Vec<File>)>, watch: Rc<Watch>) {
    let mut session = None;
    while let Some((order, files)) = inbox.next().await {
        let outcome = match order {
            Ok(order) => carry_out(order, files, &mut session, &watch).await,
            Err(message) => Err(message),
        };
        send(&Report::Done(outcome.map(Into::into)));
    }
}

async fn carry_out(order: Order, handles: Vec<File>, session: &mut Option<Session>, watch: &Rc<Watch>) -> Result<Vec<u8>, String> {
    watch.restart();
    match (order, session) {
        (Order::Open { files, run, is_baseline }, session) => {
            let inputs = files.into_iter().zip(handles).map(|((name, is_in_folder), file)| {
                let watch = watch.clone();
                let input = Input::new(name, move || Ok(Box::new(FileSource::new(file.clone(), watch.clone()))));
                if is_in_folder { input.found_in_folder() } else { input }
            });
            let profile = import::open(inputs.collect(), run.as_deref()).await.map_err(|error| error.to_string())?;
            Ok(encode(&match session {
                Some(session) if is_baseline => session.set_baseline(profile),
                _ => session.insert(Session::new(profile)).about(),
            }))
        }
        (Order::Ask(ask), Some(session)) => session.answer(&ask.0, &ask.1).await,
        _ => Err("No profile is open.".into()),
    }
}
