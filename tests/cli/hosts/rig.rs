//! Another machine, as a sealed home behind a real sshd, and the owner's laptop, whose window watches it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::ops::Deref;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, path::Path, thread};

use serde_json::Value;
use watchbill_core::Result;
use watchbill_core::model::event::Alert;
use watchbill_core::model::host::{Host, HostState, HostView};
use watchbill_estate::{api::Client, db::events, sys::window::Window};
use watchbill_hosts::{fleet::Fleet, link::Link, watch::Watch};

use crate::world::{World, program, wait_for};

pub struct Far {
    world: World,
    pub relay: Relay,
    sshd: Child,
}

impl Deref for Far {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Far {
    /// The program is there already.
    pub fn new(world: World) -> Self {
        world.sh(&format!("mkdir -p ~/.local/bin && ln -s '{}' ~/.local/bin/watchbill", program()));
        Self::without_program(world)
    }

    /// Its login runs `~/on-login` first, if there is one.
    pub fn without_program(world: World) -> Self {
        world.sh("mkdir ~/sshd && cd ~/sshd && for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done");
        let (home, estate, port) = (world.home.display(), world.layout().estate, free_port());
        // sshd starts a shell in the account's real home, so the seal is put on by the command that it forces.
        let login = format!(
            "cd {home} && exec env -i HOME={home} WATCHBILL_HOME={} PATH={home}/bin:/usr/local/bin:/usr/bin:/bin TZ=UTC \
             GIT_CONFIG_NOSYSTEM=1 sh -c '[ -e on-login ] && . ./on-login; eval \"$0\"' \"$SSH_ORIGINAL_COMMAND\"",
            estate.display()
        );
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {home}/sshd/host\nAuthorizedKeysFile {home}/sshd/user.pub\n\
             Banner {home}/sshd/banner\nPidFile none\nStrictModes no\nPasswordAuthentication no\n\
             KbdInteractiveAuthentication no\nPermitUserRC no\nKexAlgorithms curve25519-sha256\nSetEnv HOME={home}\n\
             ForceCommand {login}\n"
        );
        world.write(world.home.join("sshd/config"), &config);
        // Only root's sshd needs it.
        fs::create_dir_all("/run/sshd").ok();
        let mut sshd = world.command("/usr/sbin/sshd");
        sshd.args(["-D", "-f", &format!("{home}/sshd/config"), "-E", &format!("{home}/sshd/log")]);
        let sshd = sshd.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_for("sshd to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self { relay: Relay::to(port), world, sshd }
    }

    /// Puts it in that home's ssh config, with its key known, and an `ssh` that reads the config in `~/bin`.
    pub fn introduce_to(&self, near: &World, name: &str) {
        let (home, far, port) = (near.home.display(), self.home.display(), self.relay.port);
        let entry = format!(
            "Host {name}\n  HostName 127.0.0.1\n  Port {port}\n  HostKeyAlias {name}\n  IdentityFile {far}/sshd/user\n  \
             IdentitiesOnly yes\n  IdentityAgent none\n  UserKnownHostsFile {home}/.ssh/known_hosts\n  \
             GlobalKnownHostsFile /dev/null\n"
        );
        append(&near.home.join(".ssh/config"), &entry);
        append(
            &near.home.join(".ssh/known_hosts"),
            &format!("{name} {}", self.read(self.home.join("sshd/host.pub"))),
        );
        // ssh looks for its config in the account's real home, whatever HOME says.
        near.write(
            near.home.join("bin/ssh"),
            &format!("#!/bin/sh\nexec /usr/bin/ssh -F {home}/.ssh/config \"$@\"\n"),
        );
        near.sh("chmod +x ~/bin/ssh");
    }
}

impl Drop for Far {
    fn drop(&mut self) {
        self.relay.go_down();
        self.sshd.kill().unwrap();
        self.sshd.wait().unwrap();
    }
}

fn append(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::File::options().append(true).create(true).open(file).unwrap().write_all(text.as_bytes()).unwrap();
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// The network between the two.
#[derive(Clone, Default)]
pub struct Relay {
    port: u16,
    sockets: Arc<Mutex<Vec<TcpStream>>>,
    is_down: Arc<AtomicBool>,
    is_frozen: Arc<AtomicBool>,
    /// While above zero, how many more bytes pass, towards the host and back.
    left: Arc<[AtomicI64; 2]>,
}

impl Relay {
    fn to(sshd: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), ..Self::default() };
        let each = relay.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| !each.is_down.load(Ordering::SeqCst)) {
                let Ok(far) = TcpStream::connect(("127.0.0.1", sshd)) else { continue };
                for (way, (from, to)) in [(&near, &far), (&far, &near)].into_iter().enumerate() {
                    to.set_nodelay(true).ok();
                    each.sockets.lock().unwrap().push(to.try_clone().unwrap());
                    let (each, from, to) = (each.clone(), from.try_clone().unwrap(), to.try_clone().unwrap());
                    thread::spawn(move || each.carry(way, from, to));
                }
            }
        });
        relay
    }

    fn carry(&self, way: usize, mut from: TcpStream, mut to: TcpStream) {
        let mut chunk = [0; 16 * 1024];
        while let Ok(length @ 1..) = from.read(&mut chunk) {
            if self.is_frozen.load(Ordering::SeqCst) {
                continue;
            }
            let spend = |left: i64| (left > 0).then(|| (left - length as i64).max(0));
            let left = self.left[way].fetch_update(Ordering::SeqCst, Ordering::SeqCst, spend).ok();
            let last = left.map(|it| it as usize).filter(|it| *it <= length);
            to.write_all(&chunk[..last.unwrap_or(length)]).ok();
            if last.is_some() {
                return self.cut();
            }
        }
        if !self.is_frozen.load(Ordering::SeqCst) {
            to.shutdown(Shutdown::Both).ok();
        }
    }

    /// Ends each connection. The next is let through.
    pub fn cut(&self) {
        self.left.iter().for_each(|it| it.store(0, Ordering::SeqCst));
        self.sockets.lock().unwrap().drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }

    /// Cuts once that many more bytes have gone one way.
    pub fn cut_after(&self, bytes: i64, towards_host: bool) {
        self.left[usize::from(!towards_host)].store(bytes, Ordering::SeqCst);
    }

    pub fn go_down(&self) {
        self.is_down.store(true, Ordering::SeqCst);
        self.cut();
    }

    /// Nothing passes, and neither end is told, as when a laptop sleeps.
    pub fn freeze(&self) {
        self.is_frozen.store(true, Ordering::SeqCst);
    }

    pub fn come_back(&self) {
        if self.is_frozen.swap(false, Ordering::SeqCst) {
            self.cut();
        }
        self.is_down.store(false, Ordering::SeqCst);
    }
}

/// The window's side of things, less its page. The test must run in a sealed home, whose `ssh` it then finds.
pub struct Laptop<'a> {
    world: &'a World,
    pub fleet: Arc<Fleet>,
    pub alerts: Arc<Mutex<Vec<Alert>>>,
    pub window: Window,
    _watch: Watch,
}

impl<'a> Laptop<'a> {
    /// The hosts that were added before are connected again.
    pub fn open(world: &'a World) -> Self {
        let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
        let alerts = Arc::new(Mutex::new(Vec::new()));
        let heard = alerts.clone();
        let tell = Arc::new(move |_: &Arc<Link>, news: watchbill_hosts::link::News| {
            heard.lock().unwrap().extend(news.alerts);
        });
        let fleet = Arc::new(Fleet::open(&world.layout(), &window, program().into(), tell));
        let (told, cursor) = (fleet.clone(), events::cursor_at_end(&estate).unwrap());
        let hear = move |_: &_, batch: events::Batch| told.changed_here(&Vec::from_iter(batch.topics));
        Self { world, fleet, alerts, window, _watch: Watch::start(estate, cursor, hear).unwrap() }
    }

    pub fn client(&self) -> Client<'_> {
        Client::of_window(self.world.layout(), Ok(&self.window))
    }

    /// Adds it, and does not wait.
    pub fn add(&self, name: &str) -> Arc<Link> {
        // The one folder on a sealed home's PATH is beside the test's program.
        let ssh = std::env::current_exe().unwrap().with_file_name("ssh");
        assert_eq!(
            std::env::var_os("PATH").as_deref(),
            ssh.parent().map(Path::as_os_str),
            "not in a sealed home"
        );
        std::os::unix::fs::symlink(self.world.home.join("bin/ssh"), ssh).ok();
        self.fleet.add(&self.client(), Host::by_ssh(name).unwrap()).unwrap();
        self.fleet.link(name).unwrap()
    }

    pub fn connect(&self, name: &str, far: &Far) -> Arc<Link> {
        far.introduce_to(self.world, name);
        let link = self.add(name);
        connected(&link);
        link
    }

    /// As the page would.
    pub fn call(&self, operation: &str, request: Value) -> Result<Value> {
        self.fleet.ask(&self.client(), operation, request)
    }

    pub fn list(&self, operation: &str) -> Vec<Value> {
        self.call(operation, serde_json::json!({})).unwrap().as_array().unwrap().clone()
    }
}

impl Drop for Laptop<'_> {
    fn drop(&mut self) {
        self.fleet.close();
    }
}

/// It is told to try again at once each time that it would wait.
#[track_caller]
pub fn connected(link: &Link) -> HostView {
    wait_for("the host to be connected", || {
        let view = link.view();
        assert_ne!(view.state, HostState::Stopped, "{view:?}");
        if view.state == HostState::Waiting {
            link.retry();
        }
        Some(view).filter(|it| it.state == HostState::Connected)
    })
}

#[track_caller]
pub fn lost(link: &Link) -> HostView {
    wait_for("the link to be lost", || Some(link.view()).filter(|it| it.problem.is_some()))
}

/// `watchbill`, with the `ssh` that knows the test's hosts.
pub fn with_ssh(near: &World) -> Command {
    let mut command = near.command(program());
    command.env("PATH", format!("{}/bin:/usr/bin:/bin", near.home.display()));
    command
}
