//! How an image starts its server. The entrypoint stays, as under `docker run`: that of Redis 8 loads the modules.

/// They come after the image's own arguments, and undo what a configuration file could set against the harness.
const OVERRIDES: [&str; 10] =
    ["--protected-mode", "no", "--bind", "0.0.0.0", "--requirepass", "", "--logfile", "", "--daemonize", "no"];
const IN_BACKGROUND: [&str; 2] = ["--daemonize", "yes"];

pub(super) struct ServerCommand {
    entrypoint: Vec<String>,
    command: Vec<String>,
}

impl ServerCommand {
    /// A command that is not the server, such as a shell script, may drop arguments. `redis-server` takes its place.
    pub(super) fn of_image(entrypoint: Vec<String>, command: Vec<String>) -> Self {
        let is_server = entrypoint.iter().chain(command.first()).any(|word| word.ends_with("-server"));
        if is_server {
            return Self { entrypoint, command };
        }
        let server = command.into_iter().find(|word| word.ends_with("-server"));
        Self { entrypoint, command: vec![server.unwrap_or_else(|| "redis-server".into())] }
    }

    /// The command of a new container. The engine puts the entrypoint before it.
    pub(super) fn for_container(&self, args: &[String]) -> Vec<String> {
        let mut words = self.command.clone();
        words.extend(OVERRIDES.map(String::from));
        words.extend_from_slice(args);
        words
    }

    /// The command of one more server in a container that is running.
    pub(super) fn for_exec(&self, args: &[String]) -> Vec<String> {
        let mut words = self.entrypoint.clone();
        words.extend(self.for_container(args));
        words.extend(IN_BACKGROUND.map(String::from));
        words
    }

    /// The same for a Sentinel. Its file must be the first argument, and the image's own arguments are for a server that
    /// holds data, so they are left out.
    pub(super) fn for_sentinel(&self, file: String, args: &[String]) -> Vec<String> {
        let mut words = [self.entrypoint.clone(), self.command.clone()].concat();
        if let Some(program) = words.iter().position(|word| word.ends_with("-server")) {
            words.truncate(program + 1);
        }
        words.push(file);
        words.extend(OVERRIDES.map(String::from));
        words.extend_from_slice(args);
        words.extend(IN_BACKGROUND.map(String::from));
        words
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }

    #[rstest]
    #[case::official("docker-entrypoint.sh", "redis-server", "redis-server")]
    #[case::valkey("tini -- docker-entrypoint.sh", "valkey-server", "valkey-server")]
    #[case::with_a_file("", "redis-server /etc/redis.conf", "redis-server /etc/redis.conf")]
    #[case::server_as_entrypoint("/bin/redis-server", "--loadmodule a.so", "--loadmodule a.so")]
    #[case::wrapped("", "gosu redis valkey-server", "valkey-server")]
    #[case::script("entrypoint.sh", "run.sh", "redis-server")]
    fn the_images_own_command_is_kept_if_it_takes_arguments(
        #[case] entrypoint: &str,
        #[case] command: &str,
        #[case] expected: &str,
    ) {
        assert_eq!(ServerCommand::of_image(words(entrypoint), words(command)).command, words(expected));
    }

    #[rstest]
    #[case::valkey("tini -- docker-entrypoint.sh", "valkey-server", "tini -- docker-entrypoint.sh valkey-server")]
    #[case::with_a_file("", "redis-server /etc/redis.conf", "redis-server")]
    #[case::server_as_entrypoint("/bin/redis-server", "--loadmodule a.so", "/bin/redis-server")]
    fn a_sentinels_file_is_its_first_argument(#[case] entrypoint: &str, #[case] command: &str, #[case] program: &str) {
        let line = ServerCommand::of_image(words(entrypoint), words(command)).for_sentinel("own.conf".into(), &[]);
        assert!(line.starts_with(&words(&format!("{program} own.conf --protected-mode"))), "{line:?}");
    }
}
