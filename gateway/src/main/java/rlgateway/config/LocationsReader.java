package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Location;
import rlgateway.rules.Locations;
import rlgateway.rules.PathRule;
import rlgateway.rules.Selector;

/** Reads {@code locations} with {@code defaults}. Paths come first, since their regex groups are variables. */
final class LocationsReader {
    /** @param path null if it is wrong */
    private record Written(Section section, @Nullable PathRule path) {}

    private static final PathRule NO_PATH = PathRule.regex("$^");

    private final Section root;
    private final List<Written> written;

    LocationsReader(Section root) {
        this.root = root;
        List<Section> sections = root.required(
                "locations",
                list -> {
                    if (list.items().isEmpty()) {
                        throw new Mistake("is empty, so every request would get 404; add a location");
                    }
                    return list.list(Setting::section);
                },
                "[ { path = \"/\", upstream = \"http://127.0.0.1:3000\" } ]");
        this.written = requireNonNullElse(sections, List.<Section>of()).stream()
                .map(section -> new Written(section, SelectorReader.path(section)))
                .toList();
    }

    /** Each group's name, and a setting that has it. */
    Map<String, Setting> regexGroups() {
        Map<String, Setting> groups = new HashMap<>();
        for (Written location : written) {
            if (location.path() instanceof PathRule.Regex regex) {
                regex.groupNames()
                        .forEach(name ->
                                groups.putIfAbsent(name, location.section().at("regex")));
            }
        }
        return groups;
    }

    Locations read(Variables variables, Rules rules, Upstreams upstreams, EngineLimits engine) {
        Section defaults = root.section("defaults");
        Replies replies = new Replies(variables);
        SelectorReader selectors = new SelectorReader(defaults, variables);
        AccessReader access = new AccessReader(defaults, variables);
        ProtectionReader protection = new ProtectionReader(defaults, variables, rules, engine);
        ActionReader actions = new ActionReader(defaults, replies, upstreams);
        PresentationReader presentation = new PresentationReader(defaults, replies);
        LocationNames names =
                new LocationNames(written.stream().map(Written::section).toList());
        HiddenLocations hidden = new HiddenLocations();
        KeyChecks keys = new KeyChecks(rules);
        List<Location> locations = new ArrayList<>();
        for (Written each : written) {
            Section section = each.section();
            int errorsBefore = section.reading().errorCount();
            Selector selector = selectors.read(section, requireNonNullElse(each.path(), NO_PATH));
            boolean selectorIsSound = each.path() != null && section.reading().errorCount() == errorsBefore;
            Location location = new Location(
                    names.of(section, selector),
                    section.whole().place().toString(),
                    selector,
                    access.read(section),
                    protection.read(section),
                    actions.read(section),
                    presentation.read(section));
            rules.usedBy(location);
            if (selectorIsSound) {
                keys.check(location, section.whole());
                hidden.check(location, section.whole());
            }
            locations.add(location);
        }
        return new Locations(locations);
    }
}
