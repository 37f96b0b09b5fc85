/// 128 bits that nobody can guess, in hexadecimal.
pub fn name() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    format!("{:032x}", u128::from_le_bytes(bytes))
}
