package pigpipe;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.logicalLayer.validators.TypeCheckerException;
import org.apache.pig.impl.plan.CompilationMessageCollector;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.expression.ConstantExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpressionPlan;
import org.apache.pig.newplan.logical.expression.UserFuncExpression;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;
import org.apache.pig.newplan.logical.visitor.TypeCheckingExpVisitor;

/**
 * A call as Pig's front end sees it. Pig's own type checker picks the overload and the casts, and asks for the output
 * schema. What the function keeps in the UDFContext meanwhile stays in this thread's.
 */
final class Signature {
    private static final int NO_OVERLOAD = 1045;
    private static final int SEVERAL_OVERLOADS = 1046;

    private final UserFuncExpression call;

    private Signature(UserFuncExpression call) {
        this.call = call;
    }

    /** Reads a class, its constructor's arguments, whether rows decide how many the call has, their schema, and its signature. */
    static synchronized Signature read(Decoder arguments) throws IOException {
        String name = arguments.string();
        List<String> strings = arguments.strings();
        boolean isRagged = arguments.flag();
        Schema input = Schemas.fromValue(arguments.value());
        Class<?> found = Host.findClass(name);
        if (found == null) {
            throw new Failure("there is no class " + name + " in the registered jars");
        }
        if (!EvalFunc.class.isAssignableFrom(found)) {
            throw new Failure("the class is no EvalFunc");
        }
        UDFContext.getUDFContext().addJobConf(Task.frontEndConfiguration());
        LogicalExpressionPlan plan = new LogicalExpressionPlan();
        List<LogicalExpression> terms = new ArrayList<>();
        if (isRagged) {
            terms.add(new Argument(plan, null));
        } else if (input != null) {
            for (FieldSchema field : input.getFields()) {
                terms.add(new Argument(plan, Util.translateFieldSchema(field)));
            }
        }
        FuncSpec spec = new FuncSpec(found.getName(), strings.isEmpty() ? null : strings.toArray(new String[0]));
        UserFuncExpression call = new UserFuncExpression(plan, spec, terms, !strings.isEmpty());
        if (arguments.hasMore()) {
            sign(call, arguments.string());
        }
        try {
            new TypeCheckingExpVisitor(plan, new CompilationMessageCollector(), null).visit(call);
        } catch (TypeCheckerException e) {
            if (e.getErrorCode() == NO_OVERLOAD || e.getErrorCode() == SEVERAL_OVERLOADS) {
                throw mismatch(call.getEvalFunc(), input);
            }
            throw e;
        }
        call.getFieldSchema();
        return new Signature(call);
    }

    /** Replaces Pig's running number, which has no setter. */
    private static void sign(UserFuncExpression call, String signature) throws IOException {
        try {
            Field field = UserFuncExpression.class.getDeclaredField("signature");
            field.setAccessible(true);
            field.set(call, signature);
        } catch (ReflectiveOperationException e) {
            throw new IOException(e);
        }
    }

    private static Failure mismatch(EvalFunc<?> function, Schema input) throws IOException {
        List<String> forms = new ArrayList<>();
        for (FuncSpec form : function.getArgToFuncMapping()) {
            forms.add(types(form.getInputArgsSchema()));
        }
        return new Failure("no one form fits " + types(input) + ": cast the arguments to " + String.join(" or ", forms));
    }

    private static String types(Schema schema) {
        List<String> names = new ArrayList<>();
        for (FieldSchema field : schema == null ? new ArrayList<FieldSchema>() : schema.getFields()) {
            boolean hasContents = DataType.isSchemaType(field.type) && field.schema != null;
            names.add(DataType.findTypeName(field.type) + (hasContents ? types(field.schema) : ""));
        }
        return "(" + String.join(", ", names) + ")";
    }

    /** Returns the front end's instance of the chosen class. */
    EvalFunc<?> function() {
        return call.getEvalFunc();
    }

    /** Returns the types of the arguments after their casts, or null if rows decide how many there are. */
    Schema parameters() throws IOException {
        Schema parameters = new Schema();
        for (LogicalExpression term : call.getArguments()) {
            if (term.getFieldSchema() == null) {
                return null;
            }
            parameters.add(fieldOf(term));
        }
        return parameters;
    }

    Schema result() throws IOException {
        return new Schema(fieldOf(call));
    }

    private static FieldSchema fieldOf(LogicalExpression term) throws IOException {
        FieldSchema field = Util.translateFieldSchema(term.getFieldSchema());
        field.alias = term.getFieldSchema().alias;
        return field;
    }

    /** Returns an instance for the back end: of the chosen class, or of one of its algebraic stages. */
    EvalFunc<?> instantiate(String stage) throws IOException {
        FuncSpec spec = stage == null ? call.getFuncSpec() : new FuncSpec(stage);
        if (stage != null && call.getFuncSpec().getCtorArgs() != null) {
            spec.setCtorArgs(call.getFuncSpec().getCtorArgs());
        }
        EvalFunc<?> function = (EvalFunc<?>) PigContext.instantiateFuncFromSpec(spec);
        function.setUDFContextSignature(call.getSignature());
        Schema parameters = parameters();
        if (parameters != null) {
            function.setInputSchema(parameters);
        }
        Task.attach(function);
        return function;
    }

    /** Stands for an argument of which only the name and the type are known. */
    private static final class Argument extends ConstantExpression {
        private final LogicalFieldSchema field;

        Argument(LogicalExpressionPlan plan, LogicalFieldSchema field) {
            super(plan, null);
            this.field = field;
        }

        @Override
        public LogicalFieldSchema getFieldSchema() {
            return field;
        }
    }
}
