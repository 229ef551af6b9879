//! The simulator, from outside: beside a real Redis, under bad input, and with its clock moved.

mod bad_input;
mod clock;
mod differential;
mod grammar;
mod wire;
