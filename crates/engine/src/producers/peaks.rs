//! The peak rates of accelerators, without sparsity. Where a board shows as two devices, they are those of one.

use super::Precision;

pub struct DataSheet {
    /// Words that its name holds, in upper case.
    words: &'static str,
    /// In the order of [`Precision`], on matrix units where it has them. 0 for a type that it lacks.
    teraflops: [f64; 6],
    gigabytes_per_second: f64,
    pub source: &'static str,
}

const fn sheet(words: &'static str, teraflops: [f64; 6], gigabytes_per_second: f64, source: &'static str) -> DataSheet {
    DataSheet { words, teraflops, gigabytes_per_second, source }
}

/// The first whose words all occur holds.
#[rustfmt::skip]
const SHEETS: &[DataSheet] = &[
    //                     FP64   FP32    TF32  16-bit   8-bit    4-bit    GB/s
    sheet("V100 PCIE",  [  7.0,  14.0,    0.0,  112.0,    0.0,     0.0],  900.0, "NVIDIA V100 Tensor Core GPU datasheet"),
    sheet("V100",       [  7.8,  15.7,    0.0,  125.0,    0.0,     0.0],  900.0, "NVIDIA V100 Tensor Core GPU datasheet"),
    sheet("T4",         [  0.0,   8.1,    0.0,   65.0,  130.0,     0.0],  300.0, "NVIDIA T4 Tensor Core GPU datasheet"),
    sheet("A100 80GB PCIE", [19.5, 19.5, 156.0, 312.0,  624.0,     0.0], 1935.0, "NVIDIA A100 Tensor Core GPU datasheet"),
    sheet("A100 80GB",  [ 19.5,  19.5,  156.0,  312.0,  624.0,     0.0], 2039.0, "NVIDIA A100 Tensor Core GPU datasheet"),
    sheet("A100",       [ 19.5,  19.5,  156.0,  312.0,  624.0,     0.0], 1555.0, "NVIDIA A100 Tensor Core GPU datasheet"),
    sheet("A800",       [ 19.5,  19.5,  156.0,  312.0,  624.0,     0.0], 2039.0, "NVIDIA A800 Tensor Core GPU datasheet"),
    sheet("A10",        [  0.0,  31.2,   62.5,  125.0,  250.0,     0.0],  600.0, "NVIDIA A10 datasheet"),
    sheet("L4",         [  0.0,  30.3,   60.0,  121.0,  242.5,     0.0],  300.0, "NVIDIA L4 Tensor Core GPU datasheet"),
    sheet("L40S",       [  0.0,  91.6,  183.0,  362.0,  733.0,     0.0],  864.0, "NVIDIA L40S datasheet"),
    sheet("H100 PCIE",  [ 51.0,  51.0,  378.0,  756.5, 1513.0,     0.0], 2000.0, "NVIDIA H100 Tensor Core GPU datasheet"),
    sheet("H100 NVL",   [ 60.0,  60.0,  417.5,  835.5, 1670.5,     0.0], 3900.0, "NVIDIA H100 Tensor Core GPU datasheet"),
    sheet("H100",       [ 67.0,  67.0,  494.5,  989.5, 1979.0,     0.0], 3350.0, "NVIDIA H100 Tensor Core GPU datasheet"),
    sheet("H800",       [  1.0,  67.0,  494.5,  989.5, 1979.0,     0.0], 3350.0, "NVIDIA H800 Tensor Core GPU datasheet"),
    sheet("H200 NVL",   [ 60.0,  60.0,  417.5,  835.5, 1670.5,     0.0], 4800.0, "NVIDIA H200 Tensor Core GPU datasheet"),
    sheet("H200",       [ 67.0,  67.0,  494.5,  989.5, 1979.0,     0.0], 4800.0, "NVIDIA H200 Tensor Core GPU datasheet"),
    sheet("GH200",      [ 67.0,  67.0,  494.5,  989.5, 1979.0,     0.0], 4000.0, "NVIDIA GH200 Grace Hopper Superchip datasheet"),
    sheet("B200",       [ 37.0,  75.0, 1100.0, 2250.0, 4500.0,  9000.0], 7700.0, "NVIDIA Blackwell datasheet, HGX B200"),
    sheet("GB200",      [ 40.0,  80.0, 1250.0, 2500.0, 5000.0, 10000.0], 8000.0, "NVIDIA Blackwell datasheet, GB200 NVL72"),
    sheet("MI210",      [ 45.3,  45.3,    0.0,  181.0,  181.0,     0.0], 1638.0, "AMD Instinct MI210 datasheet"),
    sheet("MI250X",     [ 47.9,  47.9,    0.0,  191.5,  191.5,     0.0], 1638.0, "AMD Instinct MI200 series datasheet"),
    sheet("MI250",      [ 45.3,  45.3,    0.0,  181.0,  181.0,     0.0], 1638.0, "AMD Instinct MI200 series datasheet"),
    sheet("MI300A",     [122.6, 122.6,  490.3,  980.6, 1961.2,     0.0], 5300.0, "AMD Instinct MI300A data sheet"),
    sheet("MI300X",     [163.4, 163.4,  653.7, 1307.4, 2614.9,     0.0], 5300.0, "AMD Instinct MI300X data sheet"),
    sheet("MI325X",     [163.4, 163.4,  653.7, 1307.4, 2614.9,     0.0], 6000.0, "AMD Instinct MI325X data sheet"),
    sheet("MI350X",     [ 72.1, 144.2,    0.0, 2309.6, 4614.0,  9227.5], 8000.0, "AMD Instinct MI350X data sheet"),
    sheet("MI355X",     [ 78.6, 157.3,    0.0, 2516.6, 5033.2, 10066.3], 8000.0, "AMD Instinct MI355X data sheet"),
    // A TPU multiplies 32-bit operands as bfloat16 unless it is asked not to.
    sheet("TPU V3",      [ 0.0,  61.5,    0.0,   61.5,    0.0,     0.0],  450.0, "Cloud TPU documentation, TPU v3"),
    sheet("TPU V4",      [ 0.0, 275.0,    0.0,  275.0,  275.0,     0.0], 1200.0, "Cloud TPU documentation, TPU v4"),
    sheet("TPU V5 LITE", [ 0.0, 197.0,    0.0,  197.0,  393.0,     0.0],  819.0, "Cloud TPU documentation, TPU v5e"),
    sheet("TPU V5E",     [ 0.0, 197.0,    0.0,  197.0,  393.0,     0.0],  819.0, "Cloud TPU documentation, TPU v5e"),
    sheet("TPU V5P",     [ 0.0, 459.0,    0.0,  459.0,  918.0,     0.0], 2765.0, "Cloud TPU documentation, TPU v5p"),
    sheet("TPU V6 LITE", [ 0.0, 918.0,    0.0,  918.0, 1836.0,     0.0], 1640.0, "Cloud TPU documentation, TPU v6e"),
    sheet("TPU V6E",     [ 0.0, 918.0,    0.0,  918.0, 1836.0,     0.0], 1640.0, "Cloud TPU documentation, TPU v6e"),
];

impl DataSheet {
    pub fn of(model: &str) -> Option<&'static Self> {
        let model = model.to_uppercase();
        let words: Vec<_> = model.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
        SHEETS.iter().find(|sheet| sheet.words.split(' ').all(|word| words.contains(&word)))
    }

    /// Per second. A type that it lacks runs as the next wider one.
    pub fn flops(&self, precision: Precision) -> Option<f64> {
        self.teraflops[..=precision as usize].iter().rfind(|&&rate| rate > 0.0).map(|rate| rate * 1e12)
    }

    pub fn bandwidth(&self) -> f64 {
        self.gigabytes_per_second * 1e9
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_goes_by_whole_words() {
        let half = |model| DataSheet::of(model).and_then(|sheet| sheet.flops(Precision::Half));
        let models = ["NVIDIA H100 PCIe", "NVIDIA A100-SXM4-40GB", "NVIDIA RTX A1000", "TPU v6 Lite"];
        assert_eq!(models.map(half), [Some(756.5e12), Some(312e12), None, Some(918e12)]);
        assert_eq!(DataSheet::of("Tesla V100-SXM2-32GB").unwrap().flops(Precision::Tf32), Some(15.7e12));
    }
}
