//! Tests that load the settings from a temporary folder and a fake environment.

mod docs_agree;
mod forms;
mod listing;
mod mistakes;
mod paths;
mod tokens;
mod webhooks;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Environment, Error, Role, Settings};

const SECRET: &str = "lip_Xq7RkP2mWv9TzL4bNc8D";

/// A fake machine: environment variables, and a temporary folder that holds `work`, `home` and `etc`.
struct FakeMachine {
    root: TempDir,
    environment: Environment,
}

impl FakeMachine {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let environment = Environment {
            working_folder: root.path().join("work"),
            home: Some(root.path().join("home")),
            user_config: Some(root.path().join("home/config")),
            user_state: Some(root.path().join("home/state")),
            system_config: root.path().join("etc"),
            ..Environment::default()
        };
        Self { root, environment }
    }

    fn with_config(text: impl AsRef<[u8]>) -> Self {
        Self::new().file("work/trapchess.toml", text)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn variable(mut self, name: &str, value: &str) -> Self {
        self.environment.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    fn load(&self, role: Role) -> Result<Settings, Error> {
        Settings::load(None, role, self.environment.clone())
    }

    fn settings(&self) -> Settings {
        self.load(Role::Bot).unwrap()
    }

    /// The loaded settings as text, without the temporary folder's path, so that two machines can be
    /// compared.
    fn settings_text(&self, role: Role) -> String {
        let settings = Settings { file: None, file_keys: Default::default(), ..self.load(role).unwrap() };
        self.without_root(format!("{settings:#?}"))
    }

    fn error_text(&self) -> String {
        self.without_root(self.load(Role::Bot).unwrap_err().to_string())
    }

    fn without_root(&self, text: String) -> String {
        text.replace(self.root.path().to_str().unwrap(), "")
    }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
