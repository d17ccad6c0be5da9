package rlgateway.proxy.usage;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far the scanner's place in a document agrees with one JSON pointer, and the last value found at its end. */
final class Trail {
    private final String pointer;
    private final List<JsonPointer> steps = new ArrayList<>();
    private int agreed;
    private @Nullable Long value;

    Trail(String pointer) {
        this.pointer = pointer;
        for (JsonPointer rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
            steps.add(rest);
        }
    }

    String pointer() {
        return pointer;
    }

    int length() {
        return steps.size();
    }

    /** Whether the members of the container at this depth, which is 1 for the root, could lead to the value. */
    boolean passesThrough(int depth) {
        return agreed >= depth - 1 && depth <= steps.size();
    }

    /** @param name null for one that no pointer has */
    void atMember(int depth, @Nullable String name) {
        if (passesThrough(depth)) {
            agreed = name != null && steps.get(depth - 1).matchesProperty(name) ? depth : depth - 1;
        }
    }

    void atElement(int depth, long index) {
        if (passesThrough(depth)) {
            agreed = steps.get(depth - 1).getMatchingIndex() == index ? depth : depth - 1;
        }
    }

    void backAt(int depth) {
        agreed = Math.min(agreed, depth);
    }

    boolean endsAt(int depth) {
        return agreed == depth && depth == steps.size();
    }

    void found(long found) {
        value = found;
    }

    @Nullable
    Long value() {
        return value;
    }
}
