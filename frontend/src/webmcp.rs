//! Every call into the browser's WebMCP API, which is a draft and still changing.

use leptos::prelude::document;
use serde_json::Value;
use skilltree_app::{Navigate, PageTool};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::js_sys::{Function, JSON, Promise, Reflect};

/// Registers each tool, where the browser has WebMCP. Tools last until the page is reloaded.
pub async fn register(navigate: &Navigate) -> Result<(), JsValue> {
    let context = Reflect::get(&document(), &"modelContext".into())?;
    if context.is_undefined() {
        return Ok(());
    }
    let register_tool: Function = Reflect::get(&context, &"registerTool".into())?.dyn_into()?;
    for tool in PageTool::ALL {
        let navigate = navigate.clone();
        let execute = Closure::<dyn Fn(JsValue) -> Promise>::new(move |input: JsValue| {
            let navigate = navigate.clone();
            future_to_promise(async move { to_js(&tool.call(from_js(&input), &navigate).await) })
        });
        let definition = to_js(&tool.definition())?;
        Reflect::set(&definition, &"execute".into(), &execute.into_js_value())?;
        JsFuture::from(Promise::resolve(&register_tool.call1(&context, &definition)?)).await?;
    }
    Ok(())
}

/// Through JSON text, because a JavaScript `Map` would reach the agent as `{}`.
fn to_js(value: &Value) -> Result<JsValue, JsValue> {
    JSON::parse(&value.to_string())
}

fn from_js(value: &JsValue) -> Value {
    let text = JSON::stringify(value).ok().and_then(|text| text.as_string());
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
