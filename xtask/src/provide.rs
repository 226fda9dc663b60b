//! Finds each tool, or installs it and says so. Where it cannot, it names the command that will.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use which::{which, which_in};

use crate::process::{cargo, run};
use crate::toolchain::{WASM_TARGET, WasmToolchain, installed_folder, target_folder};
use crate::workspace;

const CONDA_RUST: &str = "1.96.0";
const LEAST_FIREFOX: u32 = 153;
const PYTHON_LINTERS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];
const PACKAGERS: [&str; 3] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2", "wheel==0.48.0"];
const PYTHON_INSTALLERS: [&str; 2] = ["uv==0.14.0", "pipx==1.22.0"];

pub const CARGO_ABOUT: Plugin = Plugin { name: "cargo-about", version: "0.9.3", features: "cli", is_on_conda: false };
pub const CARGO_DENY: Plugin = Plugin { name: "cargo-deny", version: "0.19.0", features: "", is_on_conda: true };
pub const CARGO_FUZZ: Plugin = Plugin { name: "cargo-fuzz", version: "0.13.2", features: "", is_on_conda: false };

/// A program that extends Cargo.
pub struct Plugin {
    name: &'static str,
    version: &'static str,
    features: &'static str,
    is_on_conda: bool,
}

pub fn wasm_toolchain() -> Result<WasmToolchain> {
    let find = || WasmToolchain::find(&workspace());
    let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM_TARGET}={CONDA_RUST}")];
    find()
        .or_else(|| install("Rust's wasm target", "rustup", &["target", "add", WASM_TARGET]).and_then(|()| find()))
        .or_else(|| {
            conda(&installed_folder(&workspace()), &packages.each_ref().map(String::as_str)).and_then(|()| find())
        })
        .with_context(|| format!("no Rust toolchain here builds for wasm; run `rustup target add {WASM_TARGET}`"))
}

/// The folder of `initdb` and `pg_ctl`.
pub fn postgres() -> Result<PathBuf> {
    let own = tools().join("postgres");
    let find = || {
        let on_path = which("initdb").ok().and_then(|program| Some(program.canonicalize().ok()?.parent()?.to_owned()));
        let debian =
            fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|entry| entry.path().join("bin"));
        on_path.into_iter().chain(debian).chain([own.join("bin")]).find(|folder| folder.join("pg_ctl").exists())
    };
    find()
        .or_else(|| apt("postgresql").and_then(|()| find()))
        .or_else(|| conda(&own, &["postgresql"]).and_then(|()| find()))
        .context(
            "PostgreSQL is missing; run `sudo apt-get install postgresql` or `brew install postgresql`, or set \
         SKILL_TREE_TEST_POSTGRES to the address of a server on which the tests may create databases",
        )
}

/// The pooler that the tests put in front of PostgreSQL. conda-forge has none.
pub fn pgbouncer() -> Result<PathBuf> {
    let find = || which("pgbouncer").or_else(|_| which("/usr/sbin/pgbouncer")).ok();
    find()
        .or_else(|| apt("pgbouncer").and_then(|()| find()))
        .context("PgBouncer is missing; run `sudo apt-get install pgbouncer` or `brew install pgbouncer`")
}

/// The browser for the stories; none if it is the one that Playwright keeps for itself.
pub fn chromium(node: &Node) -> Result<Option<PathBuf>> {
    let find = || {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| names.iter().find_map(|name| which(name).ok()))
    };
    if let Some(browser) = find().or_else(|| apt("chromium").and_then(|()| find())) {
        return Ok(Some(browser));
    }
    eprintln!("xtask: installing Chromium with Playwright");
    run(&mut node.script("install-browser"))
        .context("Chromium is missing; run `sudo apt-get install chromium`, or set CHROMIUM to a browser's path")?;
    Ok(None)
}

/// The second browser for the main stories. Older ones lack commands that Playwright sends.
pub fn firefox() -> Result<PathBuf> {
    let own = tools().join("firefox");
    let places = ["firefox".into(), "firefox-esr".into(), own.join("bin/firefox")];
    let is_recent = |program: &PathBuf| firefox_version(program) >= Some(LEAST_FIREFOX);
    let find = || {
        let chosen = std::env::var_os("FIREFOX").map(PathBuf::from);
        chosen.or_else(|| places.iter().flat_map(|place: &PathBuf| which(place)).find(is_recent))
    };
    find()
        .or_else(|| apt("firefox-esr").and_then(|()| find()))
        .or_else(|| conda(&own, &["firefox"]).and_then(|()| find()))
        .with_context(|| {
            format!("Firefox {LEAST_FIREFOX} or later is missing; run `sudo apt-get install firefox-esr`, or set FIREFOX to its path")
        })
}

fn firefox_version(firefox: &Path) -> Option<u32> {
    let version = Command::new(firefox).arg("--version").output().ok()?.stdout;
    str::from_utf8(&version).ok()?.split_whitespace().last()?.split('.').next()?.parse().ok()
}

/// The reverse proxy for the stories. Debian's package would also start a service, so conda-forge's comes first.
pub fn nginx() -> Result<PathBuf> {
    let own = tools().join("nginx");
    let places = ["nginx".into(), "/usr/sbin/nginx".into(), own.join("sbin/nginx"), own.join("bin/nginx")];
    let find = || places.iter().find_map(|place: &PathBuf| which(place).ok());
    which("openssl")
        .ok()
        .map(drop)
        .or_else(|| apt("openssl"))
        .context("OpenSSL is missing; run `sudo apt-get install openssl`")?;
    find()
        .or_else(|| conda(&own, &["nginx"]).and_then(|()| find()))
        .or_else(|| apt("nginx-light").and_then(|()| find()))
        .context("nginx is missing; run `sudo apt-get install nginx-light` or `brew install nginx`")
}

/// Node.js, in a folder that has the packages which its `package-lock.json` names.
pub struct Node {
    npm: PathBuf,
    path: OsString,
    folder: PathBuf,
}

impl Node {
    pub fn for_stories() -> Result<Self> {
        Self::with_packages("end2end", 20)
    }

    /// The conformance suite needs a recent Node, and the checks run as TypeScript without a build.
    pub fn for_interop() -> Result<Self> {
        Self::with_packages("interop", 24)
    }

    fn with_packages(name: &str, least_version: u32) -> Result<Self> {
        let own = tools().join("node");
        let find = || {
            let mut programs = [which("node"), which(own.join("bin/node"))].into_iter().flatten();
            let node = programs.find(|node| node_version(node) >= Some(least_version))?;
            let inherited = std::env::var_os("PATH").unwrap_or_default();
            let folders = [node.parent()?.to_owned()].into_iter().chain(std::env::split_paths(&inherited));
            let path = std::env::join_paths(folders).ok()?;
            let folder = workspace().join(name);
            Some(Self { npm: which_in("npm", Some(&path), &folder).ok()?, path, folder })
        };
        let node = find()
            .or_else(|| conda(&own, &["nodejs=24"]).and_then(|()| find()))
            .or_else(|| apt("npm").and_then(|()| find()))
            .with_context(|| {
                format!("Node.js {least_version} or later is missing; install it, or install micromamba, which gets it")
            })?;

        let lock = fs::read(node.folder.join("package-lock.json"))?;
        let installed = node.folder.join("node_modules/.installed-lock");
        if fs::read(&installed).ok().as_ref() != Some(&lock) {
            eprintln!("xtask: installing the Node packages that {name}/package.json lists");
            run(node.npm().arg("ci"))?;
            fs::write(installed, lock)?;
        }
        Ok(node)
    }

    /// A script of the folder's `package.json`.
    pub fn script(&self, name: &str) -> Command {
        let mut command = self.npm();
        command.args(["run", "--silent", name]);
        command
    }

    /// A `PATH` that has Node, npm and the programs of the folder's packages.
    pub fn path_with_packages(&self) -> Result<OsString> {
        let packages = self.folder.join("node_modules/.bin");
        Ok(std::env::join_paths([packages].into_iter().chain(std::env::split_paths(&self.path)))?)
    }

    fn npm(&self) -> Command {
        let mut command = Command::new(&self.npm);
        command.current_dir(&self.folder).env("PATH", &self.path);
        command
    }
}

fn node_version(node: &Path) -> Option<u32> {
    let version = Command::new(node).arg("--version").output().ok()?.stdout;
    str::from_utf8(&version).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()
}

/// The folder of a Python that has the linters for our Python scripts.
pub fn python_linters() -> Result<PathBuf> {
    python_environment("python", &PYTHON_LINTERS)
}

/// The folder of cargo-zigbuild, and of a Python that has Zig and `wheel`.
pub fn packagers() -> Result<PathBuf> {
    python_environment("packagers", &PACKAGERS)
}

/// The folder of uv and pipx.
pub fn python_installers() -> Result<PathBuf> {
    python_environment("installers", &PYTHON_INSTALLERS)
}

fn python_environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let environment = tools().join(name);
    let (python, programs) = if cfg!(windows) { ("python", "Scripts") } else { ("python3", "bin") };
    let (programs, installed) = (environment.join(programs), environment.join("installed"));
    let wanted = packages.join(" ");
    if fs::read_to_string(&installed).ok().as_ref() != Some(&wanted) {
        eprintln!("xtask: installing {wanted} in {}", environment.display());
        run(Command::new(python).args(["-m", "venv", "--clear"]).arg(&environment))
            .context("Python is missing; run `sudo apt-get install python3-venv` or `brew install python`")?;
        run(Command::new(programs.join("python")).args(["-m", "pip", "install", "--quiet"]).args(packages))?;
        fs::write(installed, wanted)?;
    }
    Ok(programs)
}

pub fn rust_target(target: &str) -> Result<()> {
    let folder = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).output()?.stdout;
    let present = Path::new(str::from_utf8(&folder)?.trim()).is_dir().then_some(());
    present
        .or_else(|| install(&format!("Rust's {target} target"), "rustup", &["target", "add", target]))
        .with_context(|| format!("Rust cannot build for {target}; run `rustup target add {target}`"))
}

/// What runs the packages for ARM64 and for Windows on x86-64 Linux.
pub fn emulators() -> Result<()> {
    let wanted = [
        ("qemu-user", "/usr/bin/qemu-aarch64"),
        ("libc6-arm64-cross", "/usr/aarch64-linux-gnu/lib/libc.so.6"),
        ("wine", "/usr/bin/wine"),
    ];
    wanted.into_iter().filter(|(_, file)| !Path::new(file).exists()).try_for_each(|(package, _)| {
        apt(package).with_context(|| format!("{package} is missing; run `sudo apt-get install {package}`"))
    })
}

/// The checker of GitHub's workflow files.
pub fn actionlint() -> Result<PathBuf> {
    let own = tools().join("actionlint");
    let find = || which("actionlint").or_else(|_| which(own.join("bin/actionlint"))).ok();
    find()
        .or_else(|| conda(&own, &["actionlint"]).and_then(|()| find()))
        .context("actionlint is missing; run `brew install actionlint`, or install micromamba, which gets it")
}

/// Our own copy, since the settings and options of these programs change between versions.
pub fn cargo_plugin(Plugin { name, version, features, is_on_conda }: Plugin) -> Result<PathBuf> {
    let own = tools().join(format!("{name}-{version}"));
    let find = || which(own.join("bin").join(name)).ok();
    let prebuilt = || is_on_conda.then(|| conda(&own, &[&format!("{name}={version}")]))?.and_then(|()| find());
    if let Some(program) = find().or_else(prebuilt) {
        return Ok(program);
    }
    eprintln!("xtask: compiling {name} {version} into {}", own.display());
    let arguments = ["install", "--quiet", "--locked", name, "--version", version, "--features", features];
    run(cargo().args(arguments).arg("--root").arg(&own))?;
    find().with_context(|| format!("{name} is not in {}; delete that folder, and try again", own.display()))
}

/// For libFuzzer, which is compiled with the fuzz targets.
pub fn cpp_compiler() -> Result<()> {
    let find = || std::env::var_os("CXX").map(drop).or_else(|| which("c++").ok().map(drop));
    find()
        .or_else(|| apt("g++"))
        .context("a C++ compiler is missing; run `sudo apt-get install g++` or `xcode-select --install`")
}

fn tools() -> PathBuf {
    target_folder(&workspace()).join("tools")
}

/// Only as root: we ask nobody for a password.
fn apt(package: &str) -> Option<()> {
    Command::new("id").arg("-u").output().ok().filter(|user| user.stdout.trim_ascii() == b"0")?;
    install("the package lists", "apt-get", &["update", "-qq"])?;
    install(package, "apt-get", &["install", "-qq", "--yes", package])
}

fn conda(folder: &Path, packages: &[&str]) -> Option<()> {
    let what = format!("{} in {}", packages.join(" and "), folder.display());
    let arguments =
        ["create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix", folder.to_str()?];
    ["micromamba", "mamba", "conda"]
        .iter()
        .find_map(|program| install(&what, program, &[&arguments, packages].concat()))
}

/// None if the installer is missing or fails, so that the next can be tried.
fn install(what: &str, installer: &str, arguments: &[&str]) -> Option<()> {
    let program = which(installer).ok()?;
    eprintln!("xtask: installing {what} with {installer}");
    let output = Command::new(program).args(arguments).output().ok()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let cause = complaint.lines().find(|line| line.to_lowercase().starts_with('e')).or(complaint.lines().last());
        eprintln!("xtask: {installer} could not: {}", cause.unwrap_or("it gave no reason"));
    }
    output.status.success().then_some(())
}
