package rlgateway.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import rlgateway.rules.Location;
import rlgateway.rules.PathRule;
import rlgateway.rules.Selector;
import rlgateway.rules.Target;

/** Finds locations all of whose requests go to earlier ones, with a few look-ups for each. */
final class HiddenLocations {
    private static final String ANY = "";
    /** Regexes cannot be looked up, so only this many that start alike are tried on an exact path. */
    private static final int MOST_TRIED = 32;

    /** @param path a kind of rule, then its folded segments or its regex */
    private record Entry(String host, String method, String path) {}

    private final Map<Entry, List<Location>> earlier = new HashMap<>();

    /** Call it for each location in order. */
    void check(Location location, Setting setting) {
        Selector selector = location.selector();
        Collection<String> hosts = selector.hosts().isEmpty() ? List.of(ANY) : selector.hosts();
        Collection<String> methods = selector.methods().isEmpty() ? List.of(ANY) : new TreeSet<>(selector.methods());
        List<String> paths = pathsThatMayCover(selector.path());
        List<Optional<Location>> hiders = new ArrayList<>();
        for (String host : hosts) {
            methods.forEach(method -> hiders.add(hider(host, method, paths, selector.path())));
        }
        if (hiders.stream().allMatch(Optional::isPresent)) {
            setting.error("no request reaches this location, because the one at "
                    + hiders.get(0).orElseThrow().origin() + " takes them first; move this one above it");
        } else if (selector.when().isEmpty()) {
            for (String host : hosts) {
                for (String method : methods) {
                    ownPaths(selector.path()).forEach(path -> add(new Entry(host, method, path), location));
                }
            }
        }
    }

    private void add(Entry entry, Location location) {
        List<Location> alike = earlier.computeIfAbsent(entry, unused -> new ArrayList<>(1));
        if (alike.size() < MOST_TRIED) {
            alike.add(location);
        }
    }

    private Optional<Location> hider(String host, String method, List<String> paths, PathRule rule) {
        for (String wider : hostsThatCover(host)) {
            for (String anyMethod : List.of(method, ANY)) {
                for (String path : paths) {
                    for (Location candidate : earlier.getOrDefault(new Entry(wider, anyMethod, path), List.of())) {
                        if (covers(candidate, rule)) {
                            return Optional.of(candidate);
                        }
                    }
                }
            }
        }
        return Optional.empty();
    }

    /** A location that is left only odd spellings of its path is as good as hidden. */
    private static boolean covers(Location candidate, PathRule rule) {
        Target named = rule instanceof PathRule.Prefix prefix
                ? prefix.named()
                : rule instanceof PathRule.Exact exact ? exact.named() : null;
        PathRule wider = candidate.selector().path();
        return named == null
                || (wider.matches(named, candidate.selector().caseSensitive())
                        && (candidate.restricts() || wider.speltPlainly(named)));
    }

    private static List<String> hostsThatCover(String host) {
        List<String> hosts = new ArrayList<>(List.of(host, ANY));
        for (int dot = host.indexOf('.'); dot >= 0; dot = host.indexOf('.', dot + 1)) {
            hosts.add("*" + host.substring(dot));
        }
        return hosts;
    }

    private static List<String> ownPaths(PathRule rule) {
        String segments = String.join("/", rule.segments());
        if (rule instanceof PathRule.Regex) {
            return List.of("regex " + rule.text(), "regex below " + segments);
        }
        return List.of((rule instanceof PathRule.Exact ? "exact " : "prefix ") + segments);
    }

    private static List<String> pathsThatMayCover(PathRule rule) {
        List<String> paths = new ArrayList<>(ownPaths(rule).subList(0, 1));
        List<String> segments = rule.segments();
        for (int count = 0; count <= segments.size(); count++) {
            String start = String.join("/", segments.subList(0, count));
            paths.add("prefix " + start);
            if (rule instanceof PathRule.Exact) {
                paths.add("regex below " + start);
            }
        }
        return paths;
    }
}
