"""EM, half a round at a time. Data flows one way: source → run → state → picture and words → widgets."""
