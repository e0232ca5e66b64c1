//! Headless Chromium, driven over its debugging pipe with real mouse and keyboard events.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::common::Scratch;

const FLAGS: &str = "--headless --remote-debugging-pipe --window-size=1200,900 --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
    session: Option<Value>,
    _profile: Scratch,
}

impl Browser {
    pub fn start() -> Self {
        let profile = Scratch::new();
        // Chromium refuses to start as root with its sandbox on.
        let is_root = profile.path("").metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            // The pipe is descriptors 3 and 4, which only a shell can set up without `unsafe`.
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1", "sh"])
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path("").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, calls: 0, session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser
    }

    /// Fails on any exception in the page.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        const MISSING: &str = "`chromium` is not on the PATH, or did not start";
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).expect(MISSING);
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut reply: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect(MISSING)).unwrap();
            assert!(reply["error"].is_null() && reply["method"] != "Runtime.exceptionThrown", "{reply}");
            if reply["id"] == self.calls {
                return reply["result"].take();
            }
        }
    }

    pub fn open(&mut self, file: &Path) {
        self.call("Page.navigate", json!({"url": url::Url::from_file_path(file).unwrap().as_str()}));
        self.value(
            "new Promise((done) => document.readyState == 'complete' ? done() : onload = () => done())",
        );
    }

    /// The value of a JavaScript expression.
    pub fn value(&mut self, expression: &str) -> Value {
        let asked = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut reply = self.call("Runtime.evaluate", asked);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The middle and the width, on the screen, of the element that an expression gives.
    pub fn place(&mut self, element: &str) -> ([f64; 2], f64) {
        let measure = "(r => [[r.x + r.width / 2, r.y + r.height / 2], r.width])";
        serde_json::from_value(self.value(&format!("{measure}({element}.getBoundingClientRect())"))).unwrap()
    }

    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y]) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn click(&mut self, element: &str) {
        let (middle, _) = self.place(element);
        self.drag(middle, middle);
    }

    pub fn scroll(&mut self, [x, y]: [f64; 2], down: f64) {
        self.value("void (window.wheeled = new Promise((done) => addEventListener('wheel', () => done())))");
        let event = json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": down});
        self.call("Input.dispatchMouseEvent", event);
        self.value("wheeled");
    }

    pub fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits, with its helper processes, when its pipe closes.
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}
