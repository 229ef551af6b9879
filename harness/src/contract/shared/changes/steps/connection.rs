//! Steps about connecting: credentials, TLS and the seeds of a cluster.

use super::arguments::{declare, server};
use super::members;
use crate::contract::Problem;
use crate::contract::shared::access::Access;
use crate::contract::shared::changes::setup::{CONNECTION, Seed, Seeds};
use crate::contract::shared::changes::{Action, Declaration, ServerStep, TrustStore};
use crate::contract::vocabulary::{Definition, given, when};
use crate::model::wording::unknown;
use crate::tap::Identity;

#[rustfmt::skip]
pub(crate) fn steps<C>() -> Vec<Definition<Action<C>>> {
    vec![
        given("the connection settings", "A table of hostCredentials and customHostCredentials. With no password, disableAuth is true.",
            |args| declare(Declaration::Connection(members::table(args, CONNECTION)?))),
        given("the connection setting {word} is {text}", "One member of hostCredentials or customHostCredentials.",
            |args| declare(Declaration::Connection(members::one(args, CONNECTION)?))),
        given("the sink is given the trust store", "Sets certificatePath, certificatePassword and certificatePemPath.",
            |_| declare(Declaration::TrustStore(TrustStore::OneAuthority))),
        given("the sink is given a trust store of many authorities", "The known authority is one of them.",
            |_| declare(Declaration::TrustStore(TrustStore::ManyAuthorities))),
        given("the sink is given a trust store that does not exist", "Both paths name no file.",
            |_| declare(Declaration::TrustStore(TrustStore::Missing))),
        given("the sink is given a trust store that is empty", "Both paths name a file of no bytes.",
            |_| declare(Declaration::TrustStore(TrustStore::Broken("")))),
        given("the sink is given a trust store that is damaged", "Both paths name a file that holds no certificate.",
            |_| declare(Declaration::TrustStore(TrustStore::Broken("not a trust store\n")))),
        given("the server uses TLS with a certificate that is not valid yet", "The known authority has signed it.",
            |_| Ok(Access::Tls(Identity::NotYetValid).into())),
        given("the server uses TLS with a chain that has expired", "Only its intermediate authority has.",
            |_| Ok(Access::Tls(Identity::ExpiredChain).into())),
        given("the server uses TLS with an expired certificate from the platform's authority", "That authority is in SSL_CERT_FILE.",
            |_| Ok(Access::Tls(Identity::ExpiredPlatform).into())),
        given("the server uses TLS with a certificate from the platform's authority", "That authority is in SSL_CERT_FILE, and not in the trust store. For a sink that does not read that file, the scenario is unsupported.",
            |_| Ok(Access::Tls(Identity::Platform).into())),
        given("the server uses TLS with the platform's certificate for another host", "The authority that has signed it is in SSL_CERT_FILE.",
            |_| Ok(Access::Tls(Identity::WrongHostPlatform).into())),
        given("the server uses TLS with a certificate that has expired", "The known authority has signed it.",
            |_| Ok(Access::Tls(Identity::Expired).into())),
        given("the server uses TLS with a chain of certificates", "The known authority has signed an intermediate one, which the server sends too.",
            |_| Ok(Access::Tls(Identity::Chain).into())),
        given("the server has only {int} MB of memory free", "Sets maxmemory that far above what is in use.",
            |args| server(ServerStep::MemoryLimit(args.int_in(1..=1000)?))),
        given("a cluster of three nodes", "All three are seeds.",
            |_| declare(Declaration::Cluster(Seeds::AllLive))),
        given("a cluster whose first seed is dead", "The one additional host is live.",
            |_| declare(Declaration::Cluster(last_of(2)))),
        given("a cluster whose seeds are {text}", "From the main host on, with commas: live (once), dead (refuses) or silent (accepts, and never answers).",
            |args| declare(Declaration::Cluster(seeds(args.raw())?))),
        given("a cluster whose only live seed is the last of {int}", "The others refuse connections.",
            |args| declare(Declaration::Cluster(last_of(args.int_in(2..=100)?)))),
        given("a cluster whose only live seed has no port", "The main host is dead, and its port is the live seed's.",
            |_| declare(Declaration::Cluster(Seeds::Portless))),
        given("a cluster whose only live seed is the main host", "The one additional host is dead.",
            |_| declare(Declaration::Cluster(Seeds::MainLive))),
        when("the sink connects", "Without this step, the sink connects before its first write.",
            |_| Ok(Action::Connect)),
    ]
}

fn last_of(count: usize) -> Seeds {
    Seeds::Listed([vec![Seed::Dead; count - 1], vec![Seed::Live]].concat())
}

fn seeds(written: &str) -> Result<Seeds, Problem> {
    let mut seeds = Vec::new();
    for word in written.split(',') {
        seeds.push(match word.trim() {
            "live" => Seed::Live,
            "dead" => Seed::Dead,
            "silent" => Seed::Silent,
            other => return Err(unknown("kind of seed", other, ["live", "dead", "silent"]).into()),
        });
    }
    let live = seeds.iter().filter(|seed| **seed == Seed::Live).count();
    if live != 1 || !(2..=100).contains(&seeds.len()) {
        return Err("name from 2 to 100 seeds, of which one is live".into());
    }
    Ok(Seeds::Listed(seeds))
}
