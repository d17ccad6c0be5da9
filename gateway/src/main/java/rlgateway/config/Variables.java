package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rlgateway.rules.Cases;
import rlgateway.rules.Lookup;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Table;
import rlgateway.rules.Template;
import rlgateway.rules.TemplateSyntax;
import rlgateway.rules.Variable;
import rlgateway.rules.settings.LogField;

/** The {@code variables} block, and every text that refers to variables. */
final class Variables {
    private static final int LONGEST_CHAIN = 16;
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,63}");
    /** The name would end at the hyphen, and the variable would always be empty. */
    private static final Pattern HYPHENATED =
            Pattern.compile("(?<!\\$)\\$((http|arg|cookie|jwt)_\\w+-[A-Za-z][\\w-]*)");

    private final Map<String, Setting> written;
    private final Set<String> regexGroups;
    private final boolean verifiesTokens;
    private final Map<String, Variable.Defined> defined = new HashMap<>();
    private final Map<String, Integer> chainLengths = new HashMap<>();
    private final PossibleValues possibleValues = new PossibleValues();
    private final Set<String> beingRead = new HashSet<>();
    private final Set<String> used = new HashSet<>();
    private final CsvTables csvTables = new CsvTables();

    /** @param regexGroups the named groups of all locations, with a setting that has each */
    Variables(Section root, Map<String, Setting> regexGroups) {
        this.written = requireNonNullElse(root.optional("variables", Setting::named), Map.of());
        this.regexGroups = regexGroups.keySet();
        this.verifiesTokens = root.has("jwt");
        regexGroups.forEach((name, regex) -> {
            if (Variable.builtIn(name) != null || written.containsKey(name)) {
                regex.error("the group " + name + " has the name of another variable; rename the group");
            }
        });
        written.forEach((name, setting) -> {
            if (!NAME.matcher(name).matches()) {
                setting.error("is not a name for a variable; use letters, digits and underscores");
            } else if (Variable.builtIn(name) != null) {
                setting.error("a built-in variable has this name; choose another");
            }
            define(name, setting);
        });
    }

    private Variable.Defined define(String name, Setting setting) {
        Variable.Defined variable = defined.get(name);
        if (variable == null) {
            beingRead.add(name);
            Table<String> table = setting.read(block -> table(name, block.section()));
            variable = new Variable.Defined(name, requireNonNullElse(table, Table.constant("")));
            beingRead.remove(name);
            defined.put(name, variable);
        }
        return variable;
    }

    private Table<String> table(String name, Section section) {
        Template by = section.required("by", this::varying, "\"$http_x_api_key\"");
        String fallback = requireNonNullElse(section.optional("default", Setting::text), "");
        String source = section.oneOf("cases", "networks", "file");
        if (!section.has("file")) {
            section.refuse("column", "belongs to a CSV file; add file = \"NAME.csv\", or remove column");
        }
        if (source == null) {
            throw new Mistake("has nothing to look up; add cases, networks or file");
        }
        Lookup<String> lookup = switch (source) {
            case "cases" -> section.optional(source, cases -> Tables.cases(cases, Setting::text));
            case "networks" -> section.optional(source, networks -> Tables.networks(networks, Setting::text));
            default -> csvTables.column(section);
        };
        if (by == null || lookup == null) {
            throw Mistake.alreadyTold();
        }
        int chain = 1
                + by.variables().stream()
                        .mapToInt(variable -> chainLengths.getOrDefault(variable.variableName(), 0))
                        .max()
                        .orElse(0);
        if (chain > LONGEST_CHAIN) {
            throw chainTooLong();
        }
        chainLengths.put(name, chain);
        Table<String> table = new Table<>(by, lookup, fallback);
        possibleValues.defined(
                name, table, source.equals("file") ? section.at("file").text() : null);
        lookedUp(by, lookup, section.at(source));
        return table;
    }

    private static Mistake chainTooLong() {
        return new Mistake("more than " + LONGEST_CHAIN + " variables depend on each other; shorten the chain");
    }

    /** Any text, perhaps with variables. */
    Template template(Setting setting) {
        return template(setting.text(), setting);
    }

    private Template template(String text, Setting setting) {
        TemplateSyntax syntax = syntax(text);
        return new Template(
                text,
                syntax.literals(),
                syntax.names().stream().map(name -> named(name, setting)).toList());
    }

    static TemplateSyntax syntax(String text) {
        Matcher hyphenated = HYPHENATED.matcher(text);
        if (hyphenated.find()) {
            String name = Spelling.shown(hyphenated.group(1));
            throw new Mistake("a variable's name ends at a hyphen; write "
                    + (hyphenated.group(2).equals("http") ? "$" + name.replace('-', '_') : "${" + name + "}")
                    + ", or put the name in ${ } if the hyphen is text");
        }
        try {
            return TemplateSyntax.parse(text);
        } catch (IllegalArgumentException e) {
            throw new Mistake(String.valueOf(e.getMessage()));
        }
    }

    /** What tells clients apart, or a constant for them all. */
    Template key(Setting setting) {
        String text = Values.text(setting);
        refuseBareName(text.strip());
        return template(setting);
    }

    /** Text that is looked up, and so must have a variable in it. */
    Template varying(Setting setting) {
        return varying(setting.text(), setting);
    }

    Template varying(String text, Setting setting) {
        refuseBareName(text.strip());
        Template template = template(text, setting);
        if (template.variables().isEmpty()) {
            throw new Mistake("has no variable, so it is the same for every request; write one, as in \"$host\"");
        }
        return template;
    }

    private void refuseBareName(String text) {
        String name = text.equals("binary_remote_addr") ? "remote_addr" : text;
        if (NAME.matcher(name.replace('-', '_')).matches()
                && (Variable.builtIn(name) != null || written.containsKey(name) || regexGroups.contains(name))) {
            throw new Mistake("without a $ this is one constant for all requests; write \"$"
                    + (name.contains("-") ? "{" + name + "}" : name) + "\", or a constant such as all");
        }
    }

    /** @param setting where the name stands */
    Variable named(String name, Setting setting) {
        Variable builtIn = Variable.builtIn(name);
        if (builtIn instanceof Variable.TokenClaim && !verifiesTokens) {
            throw new Mistake("$" + Spelling.shown(name) + " is empty unless tokens are verified; add a jwt block");
        }
        if (builtIn != null) {
            return builtIn;
        }
        Setting definition = written.get(name);
        if (definition != null) {
            used.add(name);
            if (beingRead.contains(name)) {
                throw new Mistake("$" + name + " depends on itself; look it up by another variable");
            }
            if (beingRead.size() > LONGEST_CHAIN) {
                throw chainTooLong();
            }
            return define(name, definition);
        }
        if (regexGroups.contains(name)) {
            return new Variable.RegexGroup(name);
        }
        throw new Mistake("unknown variable $" + Spelling.shown(name) + "; " + advice(name, setting));
    }

    private String advice(String name, Setting setting) {
        if (setting.reading().environment(name) != null) {
            return "to read the environment, write ${...} outside the quotes";
        }
        List<String> known = new ArrayList<>(written.keySet());
        known.addAll(regexGroups);
        Stream.of(RequestVariable.values()).forEach(variable -> known.add(variable.variableName()));
        if (setting.name().startsWith("access-log")) {
            Stream.of(LogField.values()).forEach(field -> known.add(field.fieldName()));
        }
        return setting.reading()
                .suggest(
                        "$" + name.replace("binary_", ""),
                        known.stream().map(each -> "$" + each).toList(),
                        "define it in variables { }, or write $$ for a dollar sign");
    }

    /** Notes the values that a table or condition names, for {@link #checkUse}. */
    void lookedUp(Template text, Lookup<?> lookup, Setting setting) {
        if (lookup instanceof Cases<?> cases) {
            possibleValues.lookedUp(text, cases, setting);
        }
    }

    boolean verifiesTokens() {
        return verifiesTokens;
    }

    void checkUse() {
        possibleValues.check();
        written.forEach((name, setting) -> {
            if (!used.contains(name) && !setting.reading().failed()) {
                setting.warn("nothing uses it; refer to it as \"$" + name + "\", or remove it");
            }
        });
    }
}
