//! Prints the profile of a small table as an HTML page.

use missing_core::{Result, Run, example};
use missing_eval::{ProfileOptions, profile};
use missing_report::profile_page;

fn main() -> Result<()> {
    let table = example::table("age,pay,town\n31,2900,Brno\n45,_,Brno\n_,_,Opole\n52,4100,_\n28,2500,Opole")?;
    let profile = profile(&table, &ProfileOptions::default(), &Run::default())?;
    println!("{}", profile_page(&profile, "staff").document());
    Ok(())
}
