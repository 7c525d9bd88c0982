"""Checks a student's dealer, through instrumented players that write down all they see."""
