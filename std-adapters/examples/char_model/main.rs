//! Teaches a small recurrent network a looping text, four characters at a time.
//!
//! ```text
//! cargo run --release -p feedline --example char_model
//! ```
//!
//! The text repeats its phrases, so four characters do not tell what comes next.
//! The network learns it only if its state is carried from segment to segment.

mod network;
mod training;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("the text:   {}", training::TEXT);
    for carry_state in [true, false] {
        let outcome = training::train(carry_state)?;
        println!("\nstate carried: {carry_state}");
        println!("predicted:  {:.1}% of characters", 100.0 * outcome.accuracy);
        println!("it recites: {}", outcome.recital);
    }
    Ok(())
}
