//! A release build embeds the site, so it has to be redone when the site changes or first appears.

fn main() {
    let is_release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    println!("cargo:rerun-if-changed={}", if is_release { "../../dist" } else { "build.rs" });
}
