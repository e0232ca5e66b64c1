//! An editor's end of the protocol, on the standard input and output of the real program.

use std::collections::VecDeque;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

/// Only so that a server that never answers fails its test and does not hang it.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Client {
    process: Child,
    input: ChildStdin,
    output: Receiver<Value>,
    unread: VecDeque<Value>,
    requests: u64,
}

impl Client {
    /// Starts a server without initializing it.
    pub fn spawn() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bbnc"));
        let mut process = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut stdout) =
            (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut stdout) {
                drop(sender.send(json!(message)));
            }
        });
        Self { process, input, output, unread: VecDeque::new(), requests: 0 }
    }

    /// Starts a server on the workspace at the URI `root`, which may be null.
    pub fn start(root: Value) -> Self {
        let mut client = Self::spawn();
        let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
        client.request("initialize", json!({"capabilities": capabilities, "rootUri": root})).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    fn send(&mut self, message: Value) {
        serde_json::from_value::<Message>(message).unwrap().write(&mut self.input).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"method": method, "params": parameters}));
    }

    /// The result or the error.
    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, Value> {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({"id": id, "method": method, "params": parameters}));
        let mut response = self.receive(|message| message["id"] == id && message["method"].is_null());
        if response["error"].is_null() {
            Ok(response["result"].take())
        } else {
            Err(response["error"].take())
        }
    }

    /// Takes the oldest such message, waiting for one if need be.
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at).unwrap();
            }
            let message = self.output.recv_timeout(LONGEST_WAIT);
            self.unread.push_back(message.unwrap_or_else(|_| panic!("nothing came but {:#?}", self.unread)));
        }
    }

    /// The next diagnostics for this version of a document.
    pub fn diagnostics(&mut self, uri: &str, version: i32) -> Vec<Value> {
        let mut notice = self
            .receive(|message| message["params"]["uri"] == uri && message["params"]["version"] == version);
        serde_json::from_value(notice["params"]["diagnostics"].take()).unwrap()
    }

    /// Opens a document as version 0.
    pub fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "bbn", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn edit(&mut self, uri: &str, version: i32, range: &Value, text: &str) {
        let changes = json!([{"range": range, "text": text}]);
        let document = json!({"uri": uri, "version": version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    /// Tells the server to exit, and gives its status.
    pub fn exit(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
