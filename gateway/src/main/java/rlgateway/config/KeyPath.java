package rlgateway.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Where in the configuration the scanner is.
 *
 * @param depth counts lists too
 */
record KeyPath(List<String> keys, int depth) {
    static final KeyPath ROOT = new KeyPath(List.of(), 0);

    /** Blocks whose keys are data, and so may be credentials. */
    private static final Set<String> DATA = Set.of("cases", "networks");

    KeyPath key(String key) {
        List<String> longer = new ArrayList<>(keys);
        longer.add(key);
        return new KeyPath(longer, depth + 1);
    }

    KeyPath element() {
        return new KeyPath(keys, depth + 1);
    }

    String first() {
        return keys.get(0);
    }

    String last() {
        return keys.get(keys.size() - 1);
    }

    boolean endsWith(List<String> tail) {
        return tail.size() <= keys.size()
                && keys.subList(keys.size() - tail.size(), keys.size()).equals(tail);
    }

    /** The name of the setting in a message. */
    String shown() {
        String name = "";
        for (String key : keys) {
            name = Setting.join(name, Spelling.shown(key));
            if (DATA.contains(key)) {
                break;
            }
        }
        return name;
    }
}
