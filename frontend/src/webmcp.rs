//! Every call into the browser's WebMCP API, which is a draft and still changing.

use leptos::prelude::document;
use skilltree_app::{Navigate, call_page_tool, page_tools};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::js_sys::{Array, Function, JSON, Promise, Reflect};

/// Registers each tool, where the browser has WebMCP. Tools last until the page is reloaded.
pub async fn register(navigate: &Navigate) -> Result<(), JsValue> {
    let context = Reflect::get(&document(), &"modelContext".into())?;
    if context.is_undefined() {
        return Ok(());
    }
    let register_tool: Function = Reflect::get(&context, &"registerTool".into())?.dyn_into()?;
    let tools = page_tools().await.map_err(|error| error.0.with_hint())?;
    for tool in Array::from(&JSON::parse(&tools)?) {
        let (name, navigate) = (Reflect::get(&tool, &"name".into())?.as_string().unwrap_or_default(), navigate.clone());
        let execute = Closure::<dyn Fn(JsValue) -> Promise>::new(move |input: JsValue| {
            let (name, navigate) = (name.clone(), navigate.clone());
            let input = JSON::stringify(&input).ok().and_then(|text| text.as_string()).unwrap_or_else(|| "null".into());
            future_to_promise(async move { JSON::parse(&call_page_tool(name, input, &navigate).await) })
        });
        Reflect::set(&tool, &"execute".into(), &execute.into_js_value())?;
        JsFuture::from(Promise::resolve(&register_tool.call1(&context, &tool)?)).await?;
    }
    Ok(())
}
