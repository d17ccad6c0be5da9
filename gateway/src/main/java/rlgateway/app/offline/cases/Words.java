package rlgateway.app.offline.cases;

import java.util.ArrayDeque;
import java.util.Deque;

/** Splits a line of a case file at white space, much as a shell does. */
final class Words {
    private Words() {}

    /** Quotes of either kind keep a word together, and a # that starts a word starts a comment. */
    static Deque<String> of(String line) {
        Deque<String> words = new ArrayDeque<>();
        StringBuilder word = null;
        for (int at = 0; at < line.length(); at++) {
            char letter = line.charAt(at);
            if (Character.isSpaceChar(letter) || letter == '\t') {
                if (word != null) {
                    words.add(word.toString());
                }
                word = null;
                continue;
            }
            if (word == null && letter == '#') {
                break;
            }
            word = word == null ? new StringBuilder() : word;
            boolean opensQuote = letter == '"' || (letter == '\'' && (word.isEmpty() || line.charAt(at - 1) == '='));
            if (opensQuote) {
                int close = line.indexOf(letter, at + 1);
                if (close < 0) {
                    throw new IllegalArgumentException("a quote is not closed; add the second " + letter);
                }
                word.append(line, at + 1, close);
                at = close;
            } else {
                word.append(letter);
            }
        }
        if (word != null) {
            words.add(word.toString());
        }
        return words;
    }
}
