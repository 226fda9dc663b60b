//! What ties an operation to the library.

use skilltree_library::{Caller, Library};
use skilltree_model::Result;
use skilltree_model::operations::Operation;

use crate::replies::ToolReply;
use crate::session::Session;

pub trait Handler: Operation {
    /// The library's whole reply, as a command or a page gets it.
    fn run(self, library: &Library, caller: &Caller) -> impl Future<Output = Result<Self::Reply>> + Send;

    /// The reply as a model gets it. One that can outgrow a page is cut here.
    fn reply(self, session: &Session) -> impl Future<Output = Result<ToolReply>> + Send {
        async { Ok(ToolReply::of(&self.run(&session.library, &session.caller).await?)) }
    }
}
