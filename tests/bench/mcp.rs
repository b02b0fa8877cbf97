//! What an MCP server holds while it waits, since every session keeps one running.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::Outcome;
use crate::project::{Project, WATCHBILL};

const TARGET_MIB: f64 = 15.0;

pub fn run() -> Outcome {
    let project = Project::new()?;
    let mut server = project.command(WATCHBILL, &["mcp"]).stderr(Stdio::null()).spawn()?;
    let (mut stdin, stdout) = server.stdin.take().zip(server.stdout.take()).ok_or("no pipes")?;
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "packet", "arguments": {}}}),
    ] {
        writeln!(stdin, "{message}")?;
    }
    let mut answers = BufReader::new(stdout).lines();
    let packet = answers.nth(1).ok_or("the server did not answer")??;
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id()))?;
    drop(stdin);
    server.wait()?;

    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    let mebibytes = resident.ok_or("no VmRSS")?.parse::<f64>()? / 1024.0;
    println!("  {mebibytes:.1} MiB resident after a call; target {TARGET_MIB}");
    if !packet.contains("WATCHBILL PACKET") || mebibytes > TARGET_MIB {
        return Err("the server is too large, or gave no packet".into());
    }
    Ok(())
}
