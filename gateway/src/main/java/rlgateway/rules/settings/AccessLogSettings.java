package rlgateway.rules.settings;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Variable;

/** @param file where the log goes, if {@code destination} is {@code FILE} */
public record AccessLogSettings(
        Destination destination, @Nullable Path file, Format format) {
    public enum Destination {
        OFF,
        STDOUT,
        FILE
    }

    public sealed interface Format {
        record Text() implements Format {}

        record Json() implements Format {}

        /** @param literals the text before, between and after the parts */
        record Custom(List<String> literals, List<Part> parts) implements Format {}
    }

    /** What a name in a log template stands for. */
    public sealed interface Part permits LogField, OfRequest {}

    public record OfRequest(Variable variable) implements Part {}
}
