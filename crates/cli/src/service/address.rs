use std::{fmt, str::FromStr};
use tonic::transport::Uri;

/// A server's `HOST:PORT`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    host: String,
    port: u16,
}

impl Address {
    /// The address as part of a file name: `worker-0_6009`.
    pub fn file_stem(&self) -> String {
        let host = self.host.replace(|character: char| !character.is_alphanumeric() && !".-".contains(character), "_");
        format!("{host}_{}", self.port)
    }
}

impl FromStr for Address {
    type Err = String;

    /// Also takes TensorFlow's spelling, `grpc://HOST:PORT`.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let authority = text.strip_prefix("grpc://").unwrap_or(text);
        let parse = || {
            let (host, port) = authority.rsplit_once(':')?;
            let uri: Uri = format!("http://{authority}").parse().ok()?;
            (!host.is_empty() && uri.host() == Some(host))
                .then_some(Self { host: host.into(), port: port.parse().ok()? })
        };
        parse().ok_or_else(|| format!("\"{text}\" is not HOST:PORT, such as localhost:6009"))
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_host_and_a_port_are_taken() {
        let stem = |text: &str| text.parse::<Address>().map(|address| address.file_stem()).ok();
        assert_eq!(stem("grpc://worker-0.lab:6009").as_deref(), Some("worker-0.lab_6009"));
        assert_eq!(stem("[::1]:80").as_deref(), Some("___1__80"));
        for bad in ["localhost", ":80", "a:99999", "a:80/x", "https://a:80", "user@a:80", "a b:80", "::1:80"] {
            assert_eq!(stem(bad), None, "{bad}");
        }
    }
}
