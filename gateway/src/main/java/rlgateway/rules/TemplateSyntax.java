package rlgateway.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Text with {@code $name} or <code>${name}</code> in it, split up. {@code $$} is a dollar sign, and so is one that no
 * name follows.
 *
 * @param literals the text before, between and after the names: one more than there are names
 */
public record TemplateSyntax(List<String> literals, List<String> names) {
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\$|([A-Za-z_]\\w*)|\\{(?:([\\w.:/-]+)})?)");

    /** @throws IllegalArgumentException with a message for the operator */
    public static TemplateSyntax parse(String text) {
        List<String> literals = new ArrayList<>();
        List<String> names = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        Matcher reference = REFERENCE.matcher(text);
        while (reference.find()) {
            String name = reference.group(1) != null ? reference.group(1) : reference.group(2);
            if (reference.group().equals("${")) {
                throw new IllegalArgumentException(
                        "\"${\" has no name and closing brace; write ${name}, or $$ for a dollar sign");
            }
            reference.appendReplacement(literal, name == null ? "\\$" : "");
            if (name != null) {
                literals.add(literal.toString());
                names.add(name);
                literal.setLength(0);
            }
        }
        literals.add(reference.appendTail(literal).toString());
        return new TemplateSyntax(List.copyOf(literals), List.copyOf(names));
    }
}
