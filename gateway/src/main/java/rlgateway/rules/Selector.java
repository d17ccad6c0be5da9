package rlgateway.rules;

import java.util.List;
import java.util.Set;

/**
 * Which requests a location takes.
 *
 * @param hosts in lower case, each perhaps starting with {@code *.}; empty for any
 * @param methods in upper case, with HEAD wherever there is GET; empty for any
 */
public record Selector(
        List<String> hosts, PathRule path, boolean caseSensitive, Set<String> methods, List<Condition> when) {}
