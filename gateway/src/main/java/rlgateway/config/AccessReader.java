package rlgateway.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import rlgateway.rules.Access;
import rlgateway.rules.Condition;
import rlgateway.rules.Networks;

/** Reads who may use a location. */
final class AccessReader {
    private final Inherited<Optional<Networks<Boolean>>> allow;
    private final Inherited<Boolean> needsToken;
    private final Inherited<List<Condition>> require;

    AccessReader(Section defaults, Variables variables) {
        allow = Inherited.value(
                defaults,
                "allow",
                Values.unless("all", list -> Networks.of(list.nonEmptyList(Addresses::network))),
                "all");
        needsToken = Inherited.value(defaults, "auth", setting -> needsToken(setting, variables), "off");
        require = Inherited.list(defaults, "require", new Tables(variables)::conditions);
    }

    private static boolean needsToken(Setting setting, Variables variables) {
        boolean needed = Values.choice(Map.of("jwt", true, "off", false)).apply(setting);
        if (needed && !variables.verifiesTokens()) {
            throw new Mistake("there are no keys to verify a token with; add a jwt block");
        }
        return needed;
    }

    Access read(Section location) {
        return new Access(allow.of(location).orElse(null), needsToken.of(location), require.of(location));
    }
}
