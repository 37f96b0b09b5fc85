//! The built page, which `view` serves and `report` inlines.

use crate::listing;
use anyhow::{Context, Result, ensure};
use std::{borrow::Cow, collections::HashMap, fs, path::PathBuf};

#[derive(rust_embed::Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
struct Embedded;

#[derive(clap::Args, Default)]
pub struct SiteArgs {
    /// A built site to use in place of the one in this command
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
}

/// The site's files, by relative path.
pub struct Site(HashMap<String, Cow<'static, [u8]>>);

impl SiteArgs {
    pub fn load(&self) -> Result<Site> {
        let Some(folder) = &self.site else {
            let files = Embedded::iter().filter_map(|name| Some((name.to_string(), Embedded::get(&name)?.data)));
            let site = Site(files.collect());
            ensure!(
                site.0.contains_key("index.html"),
                "this build of opscope has no page in it. Either install it with pip, or run `./run build` in a checkout and use \
                 target/release/opscope, or unpack the site's archive and pass its folder as --site"
            );
            return Ok(site);
        };
        ensure!(folder.join("index.html").is_file(), "{} is not a built site: it has no index.html", folder.display());
        let read = |file: listing::File| Ok((file.path, fs::read(file.location)?.into()));
        listing::walk(folder)?.into_iter().map(read).collect::<Result<_>>().map(Site)
    }
}

impl Site {
    pub fn file(&self, path: &str) -> Result<&[u8]> {
        self.0.get(path).map(AsRef::as_ref).with_context(|| format!("the site has no {path}"))
    }
}
