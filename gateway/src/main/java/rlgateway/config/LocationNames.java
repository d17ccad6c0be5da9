package rlgateway.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import rlgateway.rules.Selector;

/** Gives each location a name of its own, for logs, metrics and {@code $location}. */
final class LocationNames {
    private static final Pattern NAME = Pattern.compile("\\P{Cc}{1,128}");

    private final Map<Section, String> given = new HashMap<>();
    private final Map<String, Integer> uses = new HashMap<>();

    LocationNames(List<Section> locations) {
        for (Section location : locations) {
            location.optional("name", setting -> {
                String name = Values.text(setting);
                if (!NAME.matcher(name).matches()) {
                    throw new Mistake("is too long or not on one line; use up to 128 characters");
                }
                if (uses.put(name, 1) != null) {
                    throw new Mistake("another location has this name; choose a new one");
                }
                given.put(location, name);
                return name;
            });
        }
    }

    /** As given; else such as {@code POST shop.example.test/checkout}, with {@code #2} for a second of that kind. */
    String of(Section location, Selector selector) {
        String name = given.get(location);
        if (name != null) {
            return name;
        }
        String methods = selector.methods().stream()
                .filter(method -> !method.equals("HEAD") || !selector.methods().contains("GET"))
                .sorted()
                .collect(Collectors.joining(","));
        String host = selector.hosts().isEmpty() ? "" : selector.hosts().get(0);
        String made = (methods.isEmpty() ? "" : methods + " ")
                + host
                + selector.path().text();
        int use = uses.merge(made, 1, Integer::sum);
        while (use > 1 && uses.putIfAbsent(made + "#" + use, 1) != null) {
            use++;
        }
        return use == 1 ? made : made + "#" + use;
    }
}
