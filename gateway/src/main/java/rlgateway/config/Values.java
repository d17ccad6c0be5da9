package rlgateway.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import rlgateway.rules.settings.Secret;

/** Readers of plain values. Each throws a {@link Mistake}. */
final class Values {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("-?[0-9]{1,18}");
    private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern QUOTED_SUBSTITUTION = Pattern.compile("\\$\\{\\??\\w+}");

    private Values() {}

    /** Text that is not empty. */
    static String text(Setting setting) {
        String text = setting.text();
        if (text.isBlank()) {
            throw new Mistake("is empty; give it a value");
        }
        return text;
    }

    /** A password or token, without the line end that an environment variable often brings along. */
    static Secret secret(Setting setting) {
        String text = text(setting).strip();
        if (QUOTED_SUBSTITUTION.matcher(text).matches()) {
            throw new Mistake("${...} within quotes is plain text; take the quotes off to read the environment");
        }
        return new Secret(text);
    }

    /** The contents of the file that the setting names; with a warning if every user can read it. */
    static Secret secretFile(Setting setting) {
        Secret secret = new Secret(secretText(setting).strip());
        PosixFileAttributeView view = Files.getFileAttributeView(setting.path(), PosixFileAttributeView.class);
        try {
            if (view != null && view.readAttributes().permissions().contains(PosixFilePermission.OTHERS_READ)) {
                setting.warn("every user of this machine can read " + setting.path() + "; run chmod o-r on it");
            }
        } catch (IOException e) {
            throw new Mistake(setting.path() + " " + TextFiles.whyUnreadable(e));
        }
        return secret;
    }

    private static String secretText(Setting setting) {
        try {
            return setting.fileText();
        } catch (Mistake mistake) {
            // What names no file may be the secret itself, given to the wrong setting.
            throw Files.exists(setting.path())
                    ? mistake
                    : new Mistake(mistake.text().replace(setting.path().toString(), "the file that it names"));
        }
    }

    static boolean flag(Setting setting) {
        return switch (setting.text().strip().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new Mistake("is neither true nor false; write one of them");
        };
    }

    static Function<Setting, Long> number(long least, long most) {
        return setting -> {
            String text = setting.text().strip();
            long number = WHOLE_NUMBER.matcher(text).matches() ? Long.parseLong(text) : Long.MIN_VALUE;
            if (number < least || number > most) {
                throw new Mistake((number == Long.MIN_VALUE ? "is not a whole number" : "is out of range")
                        + "; write a whole number from " + least + " to " + most);
            }
            return number;
        };
    }

    static Function<Setting, Integer> integer(int least, int most) {
        return number(least, most).andThen(Long::intValue);
    }

    /** Empty if the value is this word. */
    static <T> Function<Setting, Optional<T>> unless(String word, Function<Setting, T> reader) {
        return setting -> setting.is(word) ? Optional.empty() : Optional.of(reader.apply(setting));
    }

    /** A constant of the enum, written in lower case with hyphens. */
    static <E extends Enum<E>> Function<Setting, E> choice(Class<E> type) {
        Map<String, E> choices = new LinkedHashMap<>();
        for (E constant : type.getEnumConstants()) {
            choices.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant);
        }
        return choice(choices);
    }

    static <T> Function<Setting, T> choice(Map<String, T> choices) {
        return setting -> {
            T choice = choices.get(setting.text().strip().toLowerCase(Locale.ROOT));
            if (choice == null) {
                throw new Mistake(
                        "is none of the choices; write one of " + String.join(", ", new TreeSet<>(choices.keySet())));
            }
            return choice;
        };
    }

    /** One word of a list. HOCON reads {@code [a b]} as a single value. */
    static String word(Setting setting) {
        String word = text(setting).strip();
        if (word.chars().anyMatch(letter -> letter == ',' || Character.isWhitespace(letter))) {
            throw new Mistake("holds several values as one; write a list with commas, as in [a, b]");
        }
        return word;
    }

    /** The name of a header or method. */
    static String token(Setting setting) {
        return token(word(setting));
    }

    static String token(String text) {
        if (!TOKEN.matcher(text).matches()) {
            throw new Mistake("is not a name that HTTP allows; use letters, digits and hyphens");
        }
        return text;
    }
}
