%import algo

main {
    const uword[] prices = [3, 1, 2]

    sub start() {
        algo.sort(slice(prices, 0, 2))    ; error: is const
    }
}
