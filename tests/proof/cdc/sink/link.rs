//! One connection: the CONN rules, except CONN-8.

use std::rc::Rc;
use std::time::Duration;

use redis::Value as Reply;
use serde_json::Value;
use sinkcheck_reference::connection::{Connection, Endpoint, Error, Tls};
use tokio::time::{Instant, timeout_at};

use super::request::is_blank;
use crate::cdc::switches::{Bug::*, Corner::*, Habit, Switches, refuse_if};

pub(super) type Address = (String, u16);
const FOR_EVER: Duration = Duration::from_secs(3600);

pub(super) enum ConnectionError {
    Closed,
    Silent,
    /// A new connection would fail in the same way.
    Final(String),
}

impl From<String> for ConnectionError {
    fn from(why: String) -> Self {
        Self::Final(why)
    }
}

impl From<ConnectionError> for String {
    fn from(error: ConnectionError) -> Self {
        match error {
            ConnectionError::Closed => "the connection is closed".into(),
            ConnectionError::Silent => "timed out".into(),
            ConnectionError::Final(why) => why,
        }
    }
}

pub(super) struct NodeConnection {
    s: Rc<Switches>,
    connection: Connection,
    timeout: Duration,
    deadline: Instant,
    /// Replies that nobody waits for any more.
    pub(super) abandoned: usize,
}

impl NodeConnection {
    /// `request` is the protocol's `open`.
    pub(super) async fn open(
        s: &Rc<Switches>,
        request: &Value,
        address: &Address,
        is_named: bool,
    ) -> Result<Self, ConnectionError> {
        let (host, custom) = (&request["hostCredentials"], &request["customHostCredentials"]);
        let timeout = match (custom["commandTimeoutSeconds"].as_u64(), s.bug()) {
            (Some(seconds), Some(TimeoutIsTakenAsMillis)) => Duration::from_millis(seconds),
            (None, Some(DefaultTimeoutIsOneSecond)) => Duration::from_secs(1),
            (None, Some(DefaultTimeoutIsFiveSeconds)) => Duration::from_secs(5),
            (seconds, _) => Duration::from_secs(seconds.unwrap_or(60)),
        };
        let timeout = if s.has(TimeoutIsHalved) { timeout / 2 } else { timeout };
        let mut endpoint = Endpoint::new(&address.0, address.1);
        endpoint.tls = trust(s, host)?;
        endpoint.timeout = if s.has(NoTimeout) || s.has(HandshakeHasNoTimeout) { FOR_EVER } else { timeout };
        let mut connected = endpoint.connect().await;
        if connected.is_err()
            && endpoint.tls.is_some()
            && (s.has(RefusedCertificateIsAcceptedNextTime) || s.has(TlsFallsBackToPlain))
        {
            endpoint.tls = s.has(RefusedCertificateIsAcceptedNextTime).then(Tls::unverified);
            connected = endpoint.connect().await;
        }
        if let Err(error) = &connected {
            let is_expired = s.has(ExpiredCertificateIsAccepted) && error.to_string().contains("expired");
            if is_expired || s.has(PlatformIsTrustedToo) {
                endpoint.tls = Some(if is_expired { Tls::unverified() } else { Tls::platform() });
                connected = endpoint.connect().await;
            }
        }
        let connection = connected.map_err(|error| classify(s, error))?;
        let mut link = Self { s: s.clone(), connection, timeout, deadline: Instant::now(), abandoned: 0 };
        let name = client_name(s, custom).filter(|_| is_named);
        link.handshake(host, name.as_deref()).await?;
        Ok(link)
    }

    async fn handshake(&mut self, host: &Value, mut name: Option<&str>) -> Result<(), ConnectionError> {
        let s = self.s.clone();
        let (credentials, database) = (credentials(&s, host)?, database(&s, host)?);
        let mut auth: Vec<_> = credentials.iter().map(String::as_str).collect();
        if auth.len() == 1 && (s.has_habit(Habit::Resp3) || s.has_habit(Habit::NamesDefaultUser)) {
            auth.insert(0, "default");
        }
        if let Some(name) = name.take_if(|_| s.has(NamePrecedesSigningIn)) {
            let reply = self.call(&["CLIENT", "SETNAME", name]).await?;
            refuse_if(s.is_in(AclUser) && is_error(&reply), "the name was refused")?;
        }
        if s.has_habit(Habit::Resp3) {
            let mut hello = vec!["HELLO", "3"];
            hello.extend((!auth.is_empty()).then_some("AUTH").into_iter().chain(auth));
            hello.extend(name.take().into_iter().flat_map(|name| ["SETNAME", name]));
            self.call_expecting_success(&hello).await?;
        } else if !auth.is_empty() {
            let reply = self.call(&[&["AUTH"], &auth[..]].concat()).await?;
            refuse_if(is_error(&reply) && !s.has(RefusedSignInIsIgnored), "the sign-in was refused")?;
        }
        if s.has_habit(Habit::ClientInfo) || s.has(RefusedClientInfoIsFatal) {
            for info in [["CLIENT", "SETINFO", "lib-name", "proof"], ["CLIENT", "SETINFO", "lib-ver", "1.0"]] {
                let reply = self.call(&info).await?;
                refuse_if(is_error(&reply) && s.has(RefusedClientInfoIsFatal), "SETINFO was refused")?;
            }
        }
        if database != 0 || s.has(DatabaseZeroMustBeSelected) || s.has_habit(Habit::SelectsZero) {
            let reply = self.call(&["SELECT", &database.to_string()]).await?;
            let matters = database != 0 && !s.has(RefusedDatabaseIsIgnored) || s.has(DatabaseZeroMustBeSelected);
            refuse_if(is_error(&reply) && matters, "the database was refused")?;
        }
        if let Some(name) = name {
            let reply = self.call(&["CLIENT", "SETNAME", name]).await?;
            refuse_if(is_error(&reply) && s.has(RefusedNameIsFatal), "the name was refused")?;
        }
        if s.has_habit(Habit::Subscribes) || s.has_habit(Habit::SubscribesAndUnsubscribes) {
            let is_subscribed = !is_error(&self.call(&["SUBSCRIBE", "notices"]).await?);
            if is_subscribed && s.has_habit(Habit::SubscribesAndUnsubscribes) {
                self.call_expecting_success(&["UNSUBSCRIBE"]).await?;
            }
        }
        Ok(())
    }

    /// Sends commands, and starts the time that their replies may take.
    pub(super) async fn send<W: AsRef<str>>(&mut self, commands: &[Vec<W>]) -> Result<(), ConnectionError> {
        let (s, mut bytes) = (&self.s, Vec::new());
        for command in commands {
            bytes.extend(format!("*{}\r\n", command.len()).bytes());
            for (index, word) in command.iter().map(W::as_ref).enumerate() {
                let is_keyword = index == 0 || index == 1 && ["CLIENT", "CLUSTER"].contains(&command[0].as_ref());
                let word = if is_keyword && s.has_habit(Habit::LowerCase) { &word.to_lowercase() } else { word };
                let length = if s.has(LengthsCountCharacters) { word.chars().count() } else { word.len() };
                bytes.extend(format!("${length}\r\n{word}\r\n").bytes());
            }
        }
        let is_in_pieces = s.has_habit(Habit::BatchesInPieces) && commands.len() > 1;
        for (index, piece) in bytes.chunks(if is_in_pieces { bytes.len() / 3 + 7 } else { usize::MAX }).enumerate() {
            if index > 0 {
                tokio::time::sleep(Duration::from_millis(30)).await;
            }
            self.connection.send(piece).await.map_err(|error| classify(s, error))?;
        }
        self.deadline = Instant::now() + if s.has(NoTimeout) { FOR_EVER } else { self.timeout };
        Ok(())
    }

    pub(super) async fn receive(&mut self) -> Result<Reply, ConnectionError> {
        loop {
            let reply =
                timeout_at(self.deadline, self.connection.receive()).await.map_err(|_| ConnectionError::Silent)?;
            let reply = reply.map_err(|error| classify(&self.s, error))?;
            match self.abandoned.checked_sub(1) {
                Some(left) => self.abandoned = left,
                None => return Ok(reply),
            }
        }
    }

    pub(super) async fn call(&mut self, words: &[&str]) -> Result<Reply, ConnectionError> {
        self.send(&[words.to_vec()]).await?;
        self.receive().await
    }

    pub(super) async fn call_expecting_success(&mut self, words: &[&str]) -> Result<Reply, ConnectionError> {
        match self.call(words).await? {
            Reply::ServerError(error) => Err(ConnectionError::Final(format!("{} gave {}", words[0], error.code()))),
            reply => Ok(reply),
        }
    }
}

pub(super) fn is_error(reply: &Reply) -> bool {
    matches!(reply, Reply::ServerError(_))
}

fn classify(s: &Switches, error: Error) -> ConnectionError {
    match error {
        Error::Timeout(_) => ConnectionError::Silent,
        Error::Lost(why) => s
            .unexercised(why.contains("reset"), "O-21")
            .map_or_else(ConnectionError::Final, |()| ConnectionError::Closed),
        other => ConnectionError::Final(other.to_string()),
    }
}

fn trust(s: &Switches, host: &Value) -> Result<Option<Tls>, String> {
    let trusts_all = host["trustServerCertificate"].as_bool().unwrap_or(s.has(AnyCertificateIsTrustedByDefault));
    let path = host["certificatePath"].as_str();
    refuse_if(host.get("certificatePath").is_some_and(Value::is_null) && s.has(NullStorePathIsOpened), "no such file")?;
    s.set(Tls, host["enableTls"] == true);
    s.set(TrustStore, path.is_some());
    let is_on = match s.bug() {
        Some(TlsIsIgnored) => false,
        Some(TrustFlagTurnsTlsOn) if trusts_all => true,
        Some(TrustStoreTurnsTlsOn) if path.is_some() => true,
        _ => s.is_in(Tls),
    };
    let is_unchecked = trusts_all && !s.has(TrustFlagIsIgnored) || s.has(CertificateIsNotVerified);
    let tls = match path.filter(|_| !s.has(TrustStoreIsIgnored)) {
        _ if !is_on => return Ok(None),
        _ if is_unchecked => Tls::unverified(),
        None => Tls::platform(),
        Some(_) if s.has(OnlyTheLastAuthorityIsKept) => {
            let pem = std::fs::read_to_string(host["certificatePemPath"].as_str().unwrap_or_default());
            let pem = pem.map_err(|error| error.to_string())?;
            Tls::from_pem(&pem.as_bytes()[pem.rfind("-----BEGIN").unwrap_or(0)..]).map_err(|error| error.to_string())?
        }
        Some(path) => {
            let password = host["certificatePassword"].as_str().filter(|_| !s.has(StorePasswordIsIgnored));
            let store = std::fs::read(path).map_err(|error| error.to_string())?;
            Tls::from_pkcs12(&store, password.unwrap_or_default()).map_err(|error| error.to_string())?
        }
    };
    Ok(Some(if s.has(HostIsNotVerified) { tls.for_any_host() } else { tls }))
}

/// The arguments of `AUTH`.
fn credentials(s: &Switches, host: &Value) -> Result<Vec<String>, String> {
    let username = host["username"].as_str().filter(|name| match s.bug() {
        Some(UsernameIsIgnored) => false,
        Some(EmptyUsernameIsSent) if name.is_empty() => true,
        Some(WhiteSpaceUsernameIsSent) => !name.is_empty(),
        _ => !is_blank(name),
    });
    s.set(AclUser, username.is_some());
    let is_off = host["disableAuth"].as_bool().unwrap_or(s.has(AuthIsOffByDefault)) && !s.has(DisableAuthIsIgnored);
    s.unexercised(!is_off && host["password"].as_str().is_none_or(str::is_empty), "O-18")?;
    let Some(password) = host["password"].as_str().filter(|_| !is_off && !s.has(CredentialsAreForgotten)) else {
        return Ok(Vec::new());
    };
    let password = match s.bug() {
        Some(PasswordIsTrimmed) => password.trim(),
        Some(PasswordPassesThroughAUrl) => password.split(['@', '/', '#', '?']).next().unwrap_or_default(),
        Some(PasswordIsSentInline) => password.split(' ').next().unwrap_or_default(),
        _ => password,
    };
    let username =
        username.map(|name| if s.has(UsernameIsUrlDecoded) { name.replace("%40", "@") } else { name.into() });
    Ok(username.into_iter().chain([password.into()]).collect())
}

fn database(s: &Switches, host: &Value) -> Result<u32, String> {
    let Some(text) = host["databaseName"].as_str() else { return Ok(0) };
    let digits: String = text.chars().take_while(char::is_ascii_digit).collect();
    let parsed = match s.bug() {
        Some(DatabaseIsSelectedInACluster) => text.parse().ok().or(Some(0)),
        _ if s.is_in(Cluster) => Some(0),
        Some(EmptyDatabaseFails) if text.is_empty() => None,
        Some(WhiteSpaceDatabaseFails) if !text.is_empty() => text.parse().ok(),
        _ if is_blank(text) => Some(0),
        Some(DatabaseIsForgotten) => text.parse().ok().map(|_: u32| 0),
        Some(NonNumericDatabaseIsZero) if text.parse::<f64>().is_err() => Some(0),
        Some(NegativeDatabaseIsZero) if text.starts_with('-') => Some(0),
        Some(DatabaseIsItsLeadingDigits) => digits.parse().ok(),
        Some(DatabaseIsOneDigit) => text.get(..1).filter(|_| digits == text).and_then(|digit| digit.parse().ok()),
        _ => text.parse().ok(),
    };
    s.unexercised(parsed.is_some() && !s.is_in(Cluster) && !is_blank(text) && digits != text, "a signed database")?;
    parsed.ok_or_else(|| format!("{text:?} is not a database"))
}

fn client_name(s: &Switches, custom: &Value) -> Option<String> {
    const DEFAULT: &str = "gluesync-redis-streams";
    match (custom["clientName"].as_str(), s.bug()) {
        (_, Some(ConnectionIsNotNamed)) => None,
        (None, Some(DefaultNameIsAnother)) => Some("gluesync".into()),
        (None, _) | (_, Some(ClientNameIsIgnored)) => Some(DEFAULT.into()),
        (Some(name), bug) if is_blank(name) => (bug == Some(BlankNameTakesTheDefault)).then(|| DEFAULT.into()),
        (Some(name), Some(NameGetsANumber)) => Some(format!("{name}-1")),
        (Some(name), Some(LongClientNameIsCut)) => Some(name.chars().take(1024).collect()),
        (Some(name), _) => Some(name.into()),
    }
}
