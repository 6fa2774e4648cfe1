%import scores

scores_test {
    sub test_best_byte() {
        ubyte[] levels = [3, 9, 4]
        assert_eq(scores.best(levels), 9)
    }

    sub test_best_negative_word() {
        word[] balances = [-300, -20, -4000]
        assert_eq(scores.best(balances), -20)
    }
}
