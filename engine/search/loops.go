package search

// shortestLoop is the fewest tokens that count as a loop, so that "very, very" and "1000000" pass.
const shortestLoop = 12

// loopingToken returns the token that would start yet another round, if tokens ends in a phrase that has come at least
// twice in a row. Blocking only that, and not every repeated n-gram, leaves a caption without loops as the model wrote it.
func loopingToken(tokens []int32) (token int32, loops bool) {
	for period := 1; 2*period <= len(tokens); period++ {
		length := period
		for length < len(tokens) && tokens[len(tokens)-1-length] == tokens[len(tokens)-1-length+period] {
			length++
		}
		if length >= max(2*period, shortestLoop) {
			return tokens[len(tokens)-period], true
		}
	}
	return 0, false
}
