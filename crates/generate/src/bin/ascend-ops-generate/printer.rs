//! Streams the replies to the standard output.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::mem;

use anyhow::{Error, Result};
use ascend_ops_generate::Token;
use serde_json::json;
use tokenizers::{DecodeOptions, DecodeStream, Tokenizer};

struct Reply {
    decoder: DecodeStream,
    unprinted: String,
    has_ended: bool,
}

/// As text, each reply ends with a newline, and is held back until those before it have ended.
pub struct Printer {
    as_json: bool,
    /// How many replies have been printed whole.
    printed: usize,
    /// The others.
    replies: VecDeque<Reply>,
}

impl Printer {
    pub fn new(tokenizer: &Tokenizer, prompts: Vec<Vec<u32>>, as_json: bool) -> Self {
        let reply = |prompt| Reply {
            decoder: DecodeStream::new(tokenizer.clone(), prompt, DecodeOptions::default()),
            unprinted: String::new(),
            has_ended: false,
        };
        Self {
            as_json,
            printed: 0,
            replies: prompts.into_iter().map(reply).collect(),
        }
    }

    pub fn print(&mut self, token: Token) -> Result<()> {
        let reply = &mut self.replies[token.request - self.printed];
        // There is no text until a character that spans tokens is complete.
        let text = reply.decoder.step(&[token.id]).map_err(Error::from_boxed)?;
        let text = text.unwrap_or_default();
        let mut out = io::stdout().lock();
        if self.as_json {
            let line = json!({"prompt": token.request, "id": token.id, "text": text, "last": token.is_last});
            return Ok(writeln!(out, "{line}")?);
        }
        reply.unprinted += &text;
        reply.has_ended = token.is_last;
        while let Some(first) = self.replies.front_mut() {
            write!(out, "{}", mem::take(&mut first.unprinted))?;
            if !first.has_ended {
                break;
            }
            writeln!(out)?;
            self.replies.pop_front();
            self.printed += 1;
        }
        Ok(out.flush()?)
    }
}
