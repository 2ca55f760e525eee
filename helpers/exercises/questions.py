"""Hints for the written questions. Each points to what to think about, and leaves the answer to the learner."""

HINTS: dict[str, tuple[str, ...]] = {
    "explain_yardstick": (
        "Divide the lightest and the heaviest weight by 1,000. How many times heavier is one, before and after?",
        "The gap to the heavy parcel shrank. What happened to every other gap? What does 'unusual' compare it with?",
    ),
    "explain_one_formula": (
        "Write the first step as (x − a)/b, and put that into the second, (z − c)/d. Tidy it. What form has it?",
        "What mean and standard deviation must come out of the last step? How many maps of that form give both?",
        "Try it on five numbers, with and without the first scaler. Does the result still run from 0 to 1?",
    ),
    "explain_shape": (
        "Write down what `RobustScaler` does to a price. Is it a straight line or a curve?",
        "Put (x − a)/b into the formula for skewness. Follow a, and then b. Where does each end up?",
        "Which lab in lesson 02 did change the skewness? What did it do that a scaler does not?",
    ),
    "explain_distances": (
        "Invent two patients, and work out their squared distance. How much of it comes from each feature?",
        "Subtract the same number from both incomes, and work it out again. Then try dividing both by a number.",
        "After your remedy, how much say has each feature? Would that be right if one were irrelevant?",
    ),
    "explain_penalties": (
        "Suppose that each metre adds 0.002 to the prediction. What is the coefficient in kilometres?",
        "Lasso weighs the error that a feature saves against a charge. Which of the two depends on the unit?",
        "What would you do to the features before the fit, so that the same effect always costs the same?",
    ),
    "explain_gradients": (
        "Add 1 to salary's coefficient, and then to age's. How far do the predictions move each time?",
        "Picture the valley. One step size serves both directions: which one limits it, and what of the other?",
        "What does standardizing do to the valley's shape? Can the new coefficients make the old predictions?",
    ),
    "explain_trees": (
        "What does a split need to know about a feature's values? Does an increasing transform change that?",
        "Train on the values 1 and 100. Where is the threshold, with and without a logarithm? Now predict for 20.",
        "A computer keeps only so many digits. What could a huge offset do to two values that lie close together?",
    ),
    "explain_outliers": (
        "Which two numbers does `RobustScaler` learn? How far can 1% of the values move them?",
        "Put one of the typing errors through (x − a)/b. Where does it land, compared with the good values?",
        "These values are known to be errors. What would you do about them if there were no scalers at all?",
    ),
    "explain_practice": (
        "Take the value 30 in a batch that runs from 0 to 40, and in one from 30 to 90. What does the model see?",
        "Which a and b did the model learn with? Which method of a scaler uses them without learning new ones?",
        "With those constants, a record high arrives. What does it become? Name two choices, and what each costs.",
    ),
    "explain_real_data": (
        "For each data set, quote 15-NN's score with and without scaling. Then ask what units its features are in.",
        "An outer pixel varies little. What does dividing by its spread do to its say in a distance?",
        "On wine, take one scaler's lead over the other fold by fold. How does its mean compare with its spread?",
    ),
    "explain_project": (
        "Which rows did the scaler learn from, and which of them were later used to test? Which columns needed it?",
        "C was chosen while the features were in grams and millimetres. Does it mean the same after scaling?",
        "Next month a new penguin arrives, as raw measurements. What must happen to them before the SVC sees them?",
    ),
}
