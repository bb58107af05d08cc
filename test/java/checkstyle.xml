<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker">
  <module name="FileLength"><property name="max" value="500"/></module>
  <module name="FileTabCharacter"/>
  <module name="LineLength"><property name="max" value="160"/></module>
  <module name="NewlineAtEndOfFile"/>
  <module name="RegexpSingleline"><property name="format" value="\s+$"/><property name="message" value="trailing space"/></module>
  <module name="TreeWalker">
    <!-- Layout -->
    <module name="Indentation"><property name="forceStrictCondition" value="false"/></module>
    <module name="LeftCurly"/>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="WhitespaceAfter"/>
    <module name="ModifierOrder"/>
    <!-- Imports and names -->
    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>
    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="TypeName"/>
    <!-- Likely faults -->
    <module name="EmptyCatchBlock"><property name="commentFormat" value=".*"/></module>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="InnerAssignment"/>
    <module name="MissingSwitchDefault"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
