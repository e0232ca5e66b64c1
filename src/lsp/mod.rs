//! The language server.

/// Serves one editor on standard input and output, until it says to exit.
pub fn serve() -> std::io::Result<()> {
    todo!()
}
